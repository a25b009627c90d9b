export const ROLES = ["admin", "viewer"] as const;
export type Role = (typeof ROLES)[number];

export const SCOPES = ["read", "expect", "operate", "admin"] as const;
export type Scope = (typeof SCOPES)[number];

export const MIN_PASSWORD_LENGTH = 8;
export const MAX_PASSWORD_LENGTH = 128;
