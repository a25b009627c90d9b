export type Scope = "read" | "expect" | "admin";

/** Who is making a request. */
export interface Actor {
  /** An email address or a token's name, for the audit trail. */
  name: string;
  scopes: Scope[];
}
