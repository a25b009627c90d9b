import type { Actor } from "@/lib/auth/actor";
import { bearerActor, requireScope } from "@/lib/auth/authorize";
import { isFromOurPage } from "@/lib/auth/origin";
import { AppError } from "@/lib/common/errors";

/** Only a token will do, so that an agent never acts in a member's name. */
export async function admitAgent(headers: Headers): Promise<Actor> {
  const actor = await bearerActor(headers);
  if (!actor) throw new AppError("unauthorized", "Send an API token as Authorization: Bearer <token>.");
  requireScope(actor, "read");
  // The protocol requires this check.
  if (headers.has("origin") && !isFromOurPage(headers))
    throw new AppError("forbidden", "The Origin header names another site. Connect without it.");
  return actor;
}
