import { createHmac, timingSafeEqual } from "node:crypto";
import { unescape as decode } from "node:querystring";
import { deriveKey } from "@/lib/db/encryption";

export const sessionSecret = () => deriveKey("sessions").toString("hex");

/** Browsers share cookies between ports, and a demo beside a real Landfall must not sign it out. */
export const cookiePrefix = () => `landfall-${deriveKey("cookie name").toString("hex", 0, 4)}`;

/**
 * The token in the cookie that Better Auth has set, if its signature holds. Its own `getSession` takes longer than
 * most of the API's reads, and every request from a page would wait for it.
 */
export function sessionToken(cookies: string): string | null {
  const pattern = new RegExp(`(?:^|;\\s*)${cookiePrefix()}\\.session_token=(\\w+)\\.([^;\\s]+)`);
  const [, token, signature] = pattern.exec(cookies) ?? [];
  if (!token || !signature) return null;
  const expected = createHmac("sha256", sessionSecret()).update(token).digest();
  const given = Buffer.from(decode(signature), "base64");
  return given.length === expected.length && timingSafeEqual(given, expected) ? token : null;
}
