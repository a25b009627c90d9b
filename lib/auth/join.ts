import { AppError } from "@/lib/common/errors";
import { db, type Queryable } from "@/lib/db/client";
import { forgetAttempts } from "./attempts";
import { recordAudit } from "./audit";
import { liveLink } from "./links";
import { addMember, changeTeam } from "./members";
import { hashPassword, passwordWork } from "./password-work";
import type { Role } from "./roles";
import type { Member } from "./schemas";

/** What a set-up link or an invitation offers. With a set-up link, its holder chooses the address. */
export interface Offer {
  email: string | null;
  role: Role;
}

export async function findOffer(token: string, client: Queryable = db()): Promise<Offer | null> {
  const link = await client.accessLink.findFirst({ where: liveLink(token, ["setup", "invitation"]) });
  return link && { email: link.email, role: link.role as Role };
}

async function readOffer(token: string, client?: Queryable): Promise<Offer> {
  const offer = await findOffer(token, client);
  if (!offer) throw new AppError("forbidden", "This link has been used, has expired, or is incomplete.");
  return offer;
}

export async function join(
  { token, email, password }: { token: string; email: string; password: string },
  address: string | null,
): Promise<Member> {
  const offer = await readOffer(token);
  if (offer.email && offer.email !== email) {
    throw new AppError("invalid_request", `email: this invitation is for ${offer.email}`);
  }
  const passwordHash = await passwordWork(address, () => hashPassword(password));
  const member = await changeTeam(async (client) => {
    // Again under the lock: someone else may have used the link meanwhile.
    const { role } = await readOffer(token, client);
    const member = await addMember(client, email, role, passwordHash);
    await recordAudit(client, {
      actor: email,
      actorKind: "member",
      address,
      action: "member.join",
      target: member.id,
      targetName: email,
    });
    return member;
  });
  await forgetAttempts(email);
  return member;
}
