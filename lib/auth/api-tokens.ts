import { timingSafeEqual } from "node:crypto";
import type { z } from "zod";
import { AppError } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import type { Page } from "@/lib/common/schemas";
import { settings } from "@/lib/common/settings";
import { db, type Prisma, type Queryable } from "@/lib/db/client";
import { newestUuidFirst, toPage } from "@/lib/db/paging";
import type { Actor } from "./actor";
import { noteNoChange, noteSettings } from "./audit-notes";
import { ownerBehind } from "./member-tokens";
import { changeTeam } from "./members";
import { SCOPES, type Scope, withImplied } from "./roles";
import type { ApiToken, apiTokenQuery, NewApiToken } from "./schemas";
import { hashToken, newSecretToken } from "./secret-token";

const PREFIX = "lf_";
const LAST_USE_PRECISION_MS = 60_000;

async function adminEmails(client: Queryable = db()): Promise<string[]> {
  return (await client.user.findMany({ where: { role: "admin" } })).map(({ email }) => email);
}

function toApiToken(row: Prisma.ApiTokenModel, admins: string[]): ApiToken {
  return {
    id: row.id,
    name: row.name,
    ending: row.ending,
    scopes: row.scopes as Scope[],
    createdBy: row.createdBy,
    owner: row.owner,
    ownerLeft: row.owner !== null && !admins.includes(row.owner),
    createdAt: row.createdAt.toISOString(),
    lastUsedAt: row.lastUsedAt?.toISOString() ?? null,
    revokedAt: row.revokedAt?.toISOString() ?? null,
  };
}

async function noteUse({ id, lastUsedAt }: Prisma.ApiTokenModel): Promise<void> {
  if (lastUsedAt && Date.now() - lastUsedAt.getTime() < LAST_USE_PRECISION_MS) return;
  // A database that refuses writes can still be read, and watched.
  await db()
    .apiToken.updateMany({ where: { id }, data: { lastUsedAt: new Date() } })
    .catch(() => log().warn("The use of an API token was not recorded"));
}

export async function tokenActor(token: string): Promise<Actor | null> {
  const tokenHash = hashToken(token);
  const { apiToken } = settings();
  if (apiToken && timingSafeEqual(Buffer.from(tokenHash), Buffer.from(hashToken(apiToken)))) {
    return { name: "LANDFALL_API_TOKEN", memberId: null, scopes: [...SCOPES] };
  }
  if (!token.startsWith(PREFIX)) return null;
  const row = await db().apiToken.findUnique({ where: { tokenHash, revokedAt: null } });
  if (!row) return null;
  await noteUse(row);
  // An admin token that was stored before a scope existed has that one too.
  return { name: row.name, memberId: null, tokenId: row.id, scopes: withImplied(row.scopes as Scope[]) };
}

export async function createApiToken(
  input: { name: string; scopes: Scope[] },
  by: Actor,
): Promise<NewApiToken> {
  const token = PREFIX + newSecretToken();
  const scopes = withImplied(input.scopes);
  const secret = { tokenHash: hashToken(token), ending: token.slice(-4) };
  return changeTeam(async (client) => {
    const owner = await ownerBehind(client, by);
    const row = await client.apiToken.create({
      data: { name: input.name, scopes, ...secret, createdBy: by.name, owner },
    });
    noteSettings(null, { scopes });
    return { ...toApiToken(row, await adminEmails(client)), token };
  });
}

export async function listApiTokens(query: z.output<typeof apiTokenQuery>): Promise<Page<ApiToken>> {
  const { owner, revoked } = query;
  const where = { owner, ...(revoked !== undefined && { revokedAt: revoked ? { not: null } : null }) };
  const rows = await db().apiToken.findMany(newestUuidFirst(query, where));
  const admins = await adminEmails();
  const tokens = rows.map((row) => toApiToken(row, admins));
  return toPage(tokens, query.limit, (token) => token.id);
}

export async function revokeApiToken(id: string): Promise<ApiToken> {
  const { count } = await db().apiToken.updateMany({
    where: { id, revokedAt: null },
    data: { revokedAt: new Date() },
  });
  if (count === 0) noteNoChange();
  const row = await db().apiToken.findUnique({ where: { id } });
  if (!row) throw new AppError("not_found", "There is no such token.");
  return toApiToken(row, await adminEmails());
}
