import { AppError } from "@/lib/common/errors";
import type { Queryable } from "@/lib/db/client";
import type { Actor } from "./actor";
import { endsWithRole, type Role, type Scope } from "./roles";
import type { TokenFates } from "./schemas";

/**
 * The address of the member who answers for what `actor` makes, which passes from a token to the tokens that it
 * makes. Call it under the team's lock: the actor may have lost its rights since the request was let in.
 */
export async function ownerBehind(client: Queryable, { memberId, tokenId }: Actor): Promise<string | null> {
  if (memberId) {
    const member = await client.user.findUnique({ where: { id: memberId, role: "admin" } });
    if (!member) throw new AppError("forbidden", "You are no longer an admin.");
    return member.email;
  }
  if (!tokenId) return null;
  const token = await client.apiToken.findUnique({ where: { id: tokenId, revokedAt: null } });
  if (!token) throw new AppError("unauthorized", "This API token has been revoked.");
  return token.owner;
}

/** Ends the tokens that may do more than their owner's new role, and those that were picked. */
export async function endTokensOf(
  client: Queryable,
  owner: string,
  role: Role | null,
  picked: string[],
): Promise<TokenFates> {
  const tokens = await client.apiToken.findMany({ where: { owner }, orderBy: { id: "desc" } });
  const unknown = picked.find((id) => !tokens.some((token) => token.id === id));
  if (unknown) throw new AppError("invalid_request", `revokeTokens: ${unknown} is not a token of ${owner}.`);

  const fates: TokenFates = { revokedTokens: [], keptTokens: [] };
  for (const { id, name, scopes, revokedAt } of tokens) {
    if (revokedAt) continue;
    const isEnding = endsWithRole(scopes as Scope[], role) || picked.includes(id);
    fates[isEnding ? "revokedTokens" : "keptTokens"].push({ id, name });
  }
  await client.apiToken.updateMany({
    where: { id: { in: fates.revokedTokens.map(({ id }) => id) } },
    data: { revokedAt: new Date() },
  });
  return fates;
}
