import type { Actor } from "@/lib/auth/actor";
import { recordAudit } from "@/lib/auth/audit";
import { clientAddress } from "@/lib/auth/origin";

interface Call {
  actor: Actor;
  request: Request;
  params: unknown;
  /** As it was sent, without the defaults that its schema adds. */
  sent: unknown;
  reply: unknown;
}

const MAX_FIELDS = 30;

const asRecord = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? { ...value } : {};

function firstOf(reply: unknown, names: string[]): string | null {
  const record = asRecord(reply);
  const found = names
    .map((name) => record[name])
    .find((value) => ["string", "number"].includes(typeof value));
  return found === undefined ? null : String(found);
}

/** The target is what the path names, or else what the reply says was made. */
export function auditCall(action: string, { actor, request, params, sent, reply }: Call): Promise<void> {
  const named = Object.values(asRecord(params));
  return recordAudit({
    actor: actor.name,
    actorKind: actor.memberId ? "member" : "token",
    address: clientAddress(request.headers),
    action,
    target: named.length > 0 ? named.join("/") : firstOf(reply, ["slug", "id"]),
    targetName: firstOf(reply, ["email", "name", "label"]),
    fields: Object.keys(asRecord(sent)).slice(0, MAX_FIELDS),
  });
}
