import { millisecondsInDay } from "date-fns/constants";
import { AppError } from "@/lib/common/errors";
import { dashboardLink } from "@/lib/common/settings";
import { db, type Queryable } from "@/lib/db/client";
import type { Role } from "./roles";
import { hashToken, newSecretToken } from "./secret-token";

export const PURPOSES = {
  setup: { path: "/setup", lastsMs: millisecondsInDay },
  invitation: { path: "/invite", lastsMs: 7 * millisecondsInDay },
  sign_in: { path: "/api/auth/link", lastsMs: millisecondsInDay },
};
type Purpose = keyof typeof PURPOSES;

export async function createLink(
  client: Queryable,
  purpose: Purpose,
  details: { email?: string; role?: Role; userId?: string | null },
) {
  const { path, lastsMs } = PURPOSES[purpose];
  const token = newSecretToken();
  await client.accessLink.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  const link = await client.accessLink.create({
    data: { ...details, purpose, tokenHash: hashToken(token), expiresAt: new Date(Date.now() + lastsMs) },
  });
  return { link, url: dashboardLink(`${path}?token=${token}`) };
}

export function liveLink(token: string, purposes: Purpose[]) {
  return { tokenHash: hashToken(token), purpose: { in: purposes }, expiresAt: { gt: new Date() } };
}

/** A link that signs this member in, once. */
export async function createSignInLink(email: string): Promise<string> {
  const user = await db().user.findUnique({ where: { email } });
  if (!user) throw new AppError("not_found", `No member has the address ${email}.`);
  return (await createLink(db(), "sign_in", { userId: user.id })).url;
}

/** The id of the member that the link signs in, unless it is used or expired. */
export async function redeemSignInLink(token: string): Promise<string | null> {
  const where = liveLink(token, ["sign_in"]);
  const link = await db().accessLink.findFirst({ where });
  const { count } = await db().accessLink.deleteMany({ where });
  return link && count === 1 ? link.userId : null;
}
