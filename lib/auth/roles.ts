/** Each may do all that the next one may. */
export const ROLES = ["admin", "operator", "viewer"] as const;
export type Role = (typeof ROLES)[number];

export const A_ROLE: Record<Role, string> = {
  admin: "an admin",
  operator: "an operator",
  viewer: "a viewer",
};

export const SCOPES = ["read", "expect", "operate", "admin"] as const;
export type Scope = (typeof SCOPES)[number];

export const ROLE_SCOPES: Record<Role, Scope[]> = {
  admin: [...SCOPES],
  // Pasting the ids of lost jobs expects them first.
  operator: ["read", "expect", "operate"],
  viewer: ["read"],
};

export const roleWith = (scopes: Scope[]): Role =>
  scopes.includes("admin") ? "admin" : scopes.includes("operate") ? "operator" : "viewer";

/** Whoever acts on jobs has to find them first, and then follow what came of it. */
const IMPLIED: Partial<Record<Scope, readonly Scope[]>> = { operate: ["read"], admin: SCOPES };

export function withImplied(scopes: Scope[]): Scope[] {
  const all = scopes.flatMap((scope) => [scope, ...(IMPLIED[scope] ?? [])]);
  return SCOPES.filter((scope) => all.includes(scope));
}

/**
 * Whether a token ends when its maker gets this role, or is removed (null). Apps depend on tokens that only read
 * and expect, so those never end unasked.
 */
export const endsWithRole = (tokenScopes: Scope[], role: Role | null) =>
  ROLES.indexOf(roleWith(tokenScopes)) < ROLES.indexOf(role ?? "viewer");

export const MIN_PASSWORD_LENGTH = 8;
export const MAX_PASSWORD_LENGTH = 128;
