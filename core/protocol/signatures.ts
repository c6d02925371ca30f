import { createPublicKey, verify } from "node:crypto";

export interface GrantTerms {
  askId: string;
  incidentId: string;
  digest: string;
  endsAt: number;
  automatic: boolean;
}

/** What a device signs to grant. The first word keeps the signature from serving any other purpose. */
export const grantStatement = ({ askId, incidentId, digest, endsAt, automatic }: GrantTerms): string =>
  JSON.stringify(["docket-grant-v1", askId, incidentId, digest, endsAt, automatic]);

/** `publicKey` is a raw Ed25519 key, and `signature` an Ed25519 signature, both in base64url. */
export function isSignedBy(publicKey: string, statement: string, signature: string): boolean {
  try {
    const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: publicKey } });
    return verify(null, Buffer.from(statement), key, Buffer.from(signature, "base64url"));
  } catch {
    return false;
  }
}
