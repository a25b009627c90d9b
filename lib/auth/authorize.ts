import { AppError } from "@/lib/common/errors";
import type { Actor } from "./actor";
import { tokenActor } from "./api-tokens";
import { checkOrigin } from "./origin";
import { passHolder } from "./passes";
import { A_ROLE, ROLE_SCOPES, ROLES, roleWith, type Scope } from "./roles";
import { signedInMember } from "./session";

const SAFE_METHODS = ["GET", "HEAD"];

/** Null if the request has no token. One that is not valid is refused. */
export async function bearerActor(headers: Headers): Promise<Actor | null> {
  // Any other scheme is left alone: a proxy in front may ask for Basic credentials of its own.
  const token = /^bearer\s+(.*)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (token === undefined) return null;
  const actor = await tokenActor(token);
  if (!actor) throw new AppError("unauthorized", "This API token is unknown or has been revoked.");
  return actor;
}

type Asking = Pick<Request, "method" | "headers">;

async function identify({ headers, method }: Asking): Promise<Actor> {
  const bearer = await bearerActor(headers);
  if (bearer) return bearer;
  const member = await signedInMember(headers);
  if (!member)
    throw new AppError("unauthorized", "Sign in, or send an API token as Authorization: Bearer <token>.");
  if (!SAFE_METHODS.includes(method)) checkOrigin(headers);
  return member;
}

export function requireScope({ scopes, memberId }: Actor, scope: Scope): void {
  if (scopes.includes(scope)) return;
  const allowed = ROLES.filter((role) => ROLE_SCOPES[role].includes(scope)).map((role) => A_ROLE[role]);
  throw new AppError(
    "forbidden",
    memberId
      ? `Only ${allowed.join(" or ")} can do this, and you are ${A_ROLE[roleWith(scopes)]}.`
      : `This needs a token with the ${scope} scope.`,
  );
}

export async function authorize(request: Asking, scope: Scope): Promise<Actor> {
  const actor = (request.method === "GET" && passHolder(request.headers)) || (await identify(request));
  requireScope(actor, scope);
  return actor;
}

/** For changes to one's own account, which any member may make and no token can. */
export async function requireMember(headers: Headers) {
  const member = await signedInMember(headers);
  if (!member) throw new AppError("unauthorized", "Sign in first.");
  checkOrigin(headers);
  return member;
}
