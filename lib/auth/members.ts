import { v7 } from "uuid";
import { AppError } from "@/lib/common/errors";
import type { Page, PageQuery } from "@/lib/common/schemas";
import { db, type Prisma, type Queryable } from "@/lib/db/client";
import { newestUuidFirst, toPage } from "@/lib/db/paging";
import { noteChange, noteSettings } from "./audit-notes";
import { endTokensOf } from "./member-tokens";
import type { Role } from "./roles";
import type { Member } from "./schemas";

function toMember({ id, email, role, createdAt }: Prisma.UserModel): Member {
  return { id, email, role: role as Role, createdAt: createdAt.toISOString() };
}

/** Changes to the team go one at a time, so that there is one first account and always an admin. */
export function changeTeam<Result>(change: (client: Queryable) => Promise<Result>): Promise<Result> {
  return db().$transaction(async (client) => {
    await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.team'))`;
    return change(client);
  });
}

export async function addMember(client: Queryable, email: string, role: Role, passwordHash: string) {
  const id = v7();
  const account = { providerId: "credential", accountId: id, password: passwordHash };
  await client.accessLink.deleteMany({ where: { OR: [{ purpose: "setup" }, { email }] } });
  return toMember(await client.user.create({ data: { id, email, role, accounts: { create: account } } }));
}

export async function listMembers(query: PageQuery): Promise<Page<Member>> {
  const rows = await db().user.findMany(newestUuidFirst(query, {}));
  return toPage(rows.map(toMember), query.limit, (member) => member.id);
}

async function stepDown(client: Queryable, id: string): Promise<void> {
  if (!(await client.user.count({ where: { role: "admin", id: { not: id } } })))
    throw new AppError("conflict", "This is the last admin. Make another member an admin first.");
  // An invitation that they kept for themselves would give the role back.
  await client.accessLink.deleteMany({ where: { userId: id, purpose: "invitation" } });
}

/** A null role removes the member, with their sessions. */
export async function changeRole(id: string, role: Role | null, revokeTokens: string[] = []) {
  const changed = await changeTeam(async (client) => {
    const user = await client.user.findUnique({ where: { id } });
    if (!user) throw new AppError("not_found", "There is no such member.");
    const member = toMember(user);
    if (member.role === "admin" && role !== "admin") await stepDown(client, id);
    const fates =
      role === "admin"
        ? { revokedTokens: [], keptTokens: [] }
        : await endTokensOf(client, member.email, role, revokeTokens);
    if (role) await client.user.update({ where: { id }, data: { role } });
    else await client.user.delete({ where: { id } });
    noteSettings({ role: member.role }, role && { role });
    return { ...member, role: role ?? member.role, ...fates };
  });
  for (const { name } of changed.revokedTokens) noteChange(`Revoked the token ${name}`);
  return changed;
}
