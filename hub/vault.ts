import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DocketError } from "../core/errors";

/** AES-256-GCM. `context` ties the ciphertext to its row, so that it cannot be moved to another. */
export function encrypt(key: Uint8Array, plain: Uint8Array, context: string): Buffer {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(Buffer.from(context));
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

export function decrypt(key: Uint8Array, stored: Uint8Array, context: string): Buffer {
  const bytes = Buffer.from(stored);
  const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, 12))
    .setAAD(Buffer.from(context))
    .setAuthTag(bytes.subarray(-16));
  return Buffer.concat([decipher.update(bytes.subarray(12, -16)), decipher.final()]);
}

export const newToken = (): string => randomBytes(32).toString("base64url");

export function sameSecret(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}

/** What the master key can do. The key itself is never in the database. */
export class Vault {
  private readonly wrapping: Buffer;
  private readonly sealing: Buffer;

  constructor(master: Uint8Array) {
    const derive = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", master, "", purpose, 32));
    this.wrapping = derive("docket wrap");
    this.sealing = derive("docket seal");
  }

  wrap(plain: Uint8Array, context: string): Buffer {
    return encrypt(this.wrapping, plain, context);
  }

  unwrap(stored: Uint8Array, context: string): Buffer {
    return decrypt(this.wrapping, stored, context);
  }

  seal(statement: string): string {
    return createHmac("sha256", this.sealing).update(statement).digest("hex");
  }
}

/** From the environment, or else from a file in the data folder that is made at first start, unless data needs an earlier key. */
export function loadMasterKey(dataFolder: string, env: NodeJS.ProcessEnv, mustExist = false): Buffer {
  const file = env.DOCKET_MASTER_KEY_FILE || join(dataFolder, "master.key");
  if (!env.DOCKET_MASTER_KEY && !existsSync(file)) {
    if (env.DOCKET_MASTER_KEY_FILE)
      throw new DocketError(`DOCKET_MASTER_KEY_FILE names ${file}, which does not exist.`);
    if (mustExist)
      throw new DocketError(`This needs the hub's master key. Put it in ${file}, or set DOCKET_MASTER_KEY.`);
    if (env.DATABASE_URL)
      throw new DocketError(
        "With DATABASE_URL, every instance needs the same DOCKET_MASTER_KEY. Make one with: openssl rand -base64 32",
      );
    writeFileSync(file, `${randomBytes(32).toString("base64")}\n`, { mode: 0o600, flag: "wx", flush: true });
  }
  const key = Buffer.from((env.DOCKET_MASTER_KEY || readFileSync(file, "utf8")).trim(), "base64");
  if (key.length !== 32)
    throw new DocketError("The master key must be 32 bytes in base64. Make one with: openssl rand -base64 32");
  return key;
}
