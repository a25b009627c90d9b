import type { Scope } from "./roles";

/** Who is making a request. */
export interface Actor {
  /** An email address or a token's name, for the audit trail. */
  name: string;
  /** Null for an API token. */
  memberId: string | null;
  /** For a token that is stored. */
  tokenId?: string;
  scopes: Scope[];
}
