import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { settings } from "@/lib/common/settings";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Each use of the secret key gets a key of its own. */
export function deriveKey(purpose: string, secretKey = settings().secretKey): Buffer {
  if (!secretKey) throw new Error("LANDFALL_SECRET_KEY is not set.");
  return Buffer.from(hkdfSync("sha256", secretKey, "landfall", purpose, 32));
}

/** Base64 of nonce, tag and ciphertext. */
export function encrypt(text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, deriveKey("encryption"), nonce);
  const ciphertext = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), ciphertext]).toString("base64");
}

function decryptUnder(secretKey: string | undefined, encrypted: string): string {
  const bytes = Buffer.from(encrypted, "base64");
  const decipher = createDecipheriv(
    CIPHER,
    deriveKey("encryption", secretKey),
    bytes.subarray(0, NONCE_BYTES),
    {
      authTagLength: TAG_BYTES,
    },
  );
  decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  return Buffer.concat([
    decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)),
    decipher.final(),
  ]).toString();
}

/** Throws if the text was encrypted under another key. */
export const decrypt = (encrypted: string) => decryptUnder(settings().secretKey, encrypted);

export function canDecrypt(encrypted: string, secretKey = settings().secretKey): boolean {
  try {
    decryptUnder(secretKey, encrypted);
    return true;
  } catch {
    return false;
  }
}

/** Tells whether two secrets are the same; it gives nothing away without the key. */
export function fingerprint(secret: string): string {
  return createHmac("sha256", deriveKey("fingerprint")).update(secret).digest("hex");
}
