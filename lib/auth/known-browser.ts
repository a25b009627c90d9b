import { createHmac, timingSafeEqual } from "node:crypto";
import { db } from "@/lib/db/client";
import { deriveKey } from "@/lib/db/encryption";
import { newSecretToken } from "./secret-token";

/** The longest that browsers keep a cookie. */
const MAX_AGE_SECONDS = 400 * 24 * 60 * 60;

const sign = (text: string) => createHmac("sha256", deriveKey("known browsers")).update(text).digest("hex");

/** One for each member, since people share browsers. */
const cookieName = (email: string) => `landfall_browser_${sign(email).slice(0, 12)}`;

/** It covers the password's hash, so that whoever knew an old password has no extra guesses at the new one. */
async function proofOf(email: string, browserId: string): Promise<string> {
  const account = await db().account.findFirst({ where: { user: { email } } });
  return sign(`${browserId} ${email} ${account?.password}`);
}

/** The browser's id, if it has signed in as this member before. It gives a limit of its own, and no access. */
export async function knownBrowser(headers: Headers, email: string): Promise<string | null> {
  const pattern = new RegExp(`${cookieName(email)}=([0-9a-f]{64})\\.([0-9a-f]{64})`);
  const [, id, proof] = pattern.exec(headers.get("cookie") ?? "") ?? [];
  if (!id || !proof) return null;
  return timingSafeEqual(Buffer.from(proof), Buffer.from(await proofOf(email, id))) ? id : null;
}

export async function knownBrowserCookie(email: string): Promise<string> {
  const id = newSecretToken();
  const value = `${id}.${await proofOf(email, id)}`;
  return `${cookieName(email)}=${value}; Max-Age=${MAX_AGE_SECONDS}; Path=/api/auth; HttpOnly; SameSite=Strict`;
}
