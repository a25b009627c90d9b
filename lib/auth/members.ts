import { v7 } from "uuid";
import { AppError } from "@/lib/common/errors";
import type { Page, PageQuery } from "@/lib/common/schemas";
import { db, type Prisma, type Queryable } from "@/lib/db/client";
import { newestUuidFirst, toPage } from "@/lib/db/paging";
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

async function requireExisting(client: Queryable, id: string): Promise<void> {
  if (!(await client.user.count({ where: { id } })))
    throw new AppError("not_found", "There is no such member.");
}

async function requireAnotherAdmin(client: Queryable, id: string): Promise<void> {
  if (await client.user.count({ where: { role: "admin", id: { not: id } } })) return;
  throw new AppError("conflict", "This is the last admin. Make another member an admin first.");
}

export function changeRole(id: string, role: Role): Promise<Member> {
  return changeTeam(async (client) => {
    await requireExisting(client, id);
    if (role !== "admin") {
      await requireAnotherAdmin(client, id);
      // An invitation that they kept for themselves would give the role back.
      await client.accessLink.deleteMany({ where: { userId: id, purpose: "invitation" } });
    }
    return toMember(await client.user.update({ where: { id }, data: { role } }));
  });
}

/** Their sessions and open invitations go with them. */
export function removeMember(id: string): Promise<Member> {
  return changeTeam(async (client) => {
    await requireExisting(client, id);
    await requireAnotherAdmin(client, id);
    return toMember(await client.user.delete({ where: { id } }));
  });
}
