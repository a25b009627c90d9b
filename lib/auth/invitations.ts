import { AppError } from "@/lib/common/errors";
import type { Page, PageQuery } from "@/lib/common/schemas";
import { db, type Prisma } from "@/lib/db/client";
import { newestUuidFirst, toPage } from "@/lib/db/paging";
import type { Actor } from "./actor";
import { noteSettings } from "./audit-notes";
import { createLink } from "./links";
import { ownerBehind } from "./member-tokens";
import { changeTeam } from "./members";
import type { Role } from "./roles";
import type { Invitation, NewInvitation } from "./schemas";

function toInvitation(link: Prisma.AccessLinkModel): Invitation {
  return {
    id: link.id,
    email: link.email as string,
    role: link.role as Role,
    createdAt: link.createdAt.toISOString(),
    expiresAt: link.expiresAt.toISOString(),
  };
}

/** Replaces an earlier invitation to the same address, whose link then stops working. */
export function invite({ email, role }: { email: string; role: Role }, by: Actor): Promise<NewInvitation> {
  return changeTeam(async (client) => {
    if (await client.user.count({ where: { email } }))
      throw new AppError("conflict", `${email} is already a member.`);
    await client.accessLink.deleteMany({ where: { email } });
    const owner = await client.user.findUnique({ where: { email: (await ownerBehind(client, by)) ?? "" } });
    const { link, url } = await createLink(client, "invitation", { email, role, userId: owner?.id });
    noteSettings(null, { role });
    return { ...toInvitation(link), url };
  });
}

export async function listInvitations(query: PageQuery): Promise<Page<Invitation>> {
  const open = { purpose: "invitation", expiresAt: { gt: new Date() } };
  const rows = await db().accessLink.findMany(newestUuidFirst(query, open));
  return toPage(rows.map(toInvitation), query.limit, (invitation) => invitation.id);
}

export function withdrawInvitation(id: string): Promise<Invitation> {
  return changeTeam(async (client) => {
    const link = await client.accessLink.findFirst({ where: { id, purpose: "invitation" } });
    if (!link) throw new AppError("not_found", "There is no such invitation. It may have been used.");
    await client.accessLink.deleteMany({ where: { id } });
    return toInvitation(link);
  });
}
