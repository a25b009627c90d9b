import { hash, timingSafeEqual } from "node:crypto";
import { AppError } from "@/lib/common/errors";
import { settings } from "@/lib/common/settings";
import type { Actor, Scope } from "./actor";

const digest = (text: string) => hash("sha256", text, "buffer");

export async function authorize(request: Request, scope: Scope): Promise<Actor> {
  const token = /^bearer\s+(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  const { apiToken } = settings();
  if (!token || !apiToken || !timingSafeEqual(digest(token), digest(apiToken))) {
    throw new AppError("unauthorized", "Sign in, or send an API token as Authorization: Bearer <token>.");
  }
  const actor: Actor = { name: "LANDFALL_API_TOKEN", scopes: ["read", "expect", "admin"] };
  if (!actor.scopes.includes(scope)) throw new AppError("forbidden", `This needs the ${scope} scope.`);
  return actor;
}
