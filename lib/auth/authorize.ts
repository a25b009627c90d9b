import { AppError } from "@/lib/common/errors";
import type { Actor } from "./actor";
import { tokenActor } from "./api-tokens";
import { checkOrigin } from "./origin";
import type { Scope } from "./roles";
import { signedInMember } from "./session";

const SAFE_METHODS = ["GET", "HEAD"];

async function identify({ headers, method }: Request): Promise<Actor> {
  // Any other scheme is left alone: a proxy in front may ask for Basic credentials of its own.
  const token = /^bearer\s+(.*)$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (token !== undefined) {
    const actor = await tokenActor(token);
    if (!actor) throw new AppError("unauthorized", "This API token is unknown or has been revoked.");
    return actor;
  }
  const member = await signedInMember(headers);
  if (!member)
    throw new AppError("unauthorized", "Sign in, or send an API token as Authorization: Bearer <token>.");
  if (!SAFE_METHODS.includes(method)) checkOrigin(headers);
  return member;
}

export async function authorize(request: Request, scope: Scope): Promise<Actor> {
  const actor = await identify(request);
  if (actor.scopes.includes(scope)) return actor;
  throw new AppError(
    "forbidden",
    actor.memberId
      ? "Only an admin can do this, and you are a viewer."
      : `This needs a token with the ${scope} scope.`,
  );
}

/** For changes to one's own account, which any member may make and no token can. */
export async function requireMember(headers: Headers) {
  const member = await signedInMember(headers);
  if (!member) throw new AppError("unauthorized", "Sign in first.");
  checkOrigin(headers);
  return member;
}
