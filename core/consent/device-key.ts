import { createPrivateKey, generateKeyPairSync, type JsonWebKey, type KeyObject, sign } from "node:crypto";

/** The one thing that can consent. Only the editor holds it, in its secret storage. */
export class DeviceKey {
  readonly publicKey: string;
  private readonly key: KeyObject;

  constructor(readonly secret: JsonWebKey = generateKeyPairSync("ed25519").privateKey.export({ format: "jwk" })) {
    this.key = createPrivateKey({ format: "jwk", key: secret });
    this.publicKey = secret.x as string;
  }

  sign(statement: string): string {
    return sign(null, Buffer.from(statement), this.key).toString("base64url");
  }
}
