import type { Actor } from "@/lib/auth/actor";
import { audited } from "@/lib/auth/audit";
import { clientAddress } from "@/lib/auth/origin";
import { cleanText } from "@/lib/common/text";
import { fieldsOf } from "@/lib/providers/shared/fields";

interface Call {
  actor: Actor;
  request: Request;
  params: unknown;
  /** As it was sent, without the defaults that its schema adds. */
  sent: unknown;
}

const MAX_FIELDS = 30;
/** Longer than any slug with a job's id, and short enough for an index. */
const MAX_TARGET_LENGTH = 640;

function firstOf(reply: unknown, names: string[]): string | null {
  const record = fieldsOf(reply);
  const found = names
    .map((name) => record[name])
    .find((value) => ["string", "number"].includes(typeof value));
  return found === undefined ? null : String(found);
}

/** The target is what the path names, or else what the reply says was made. */
export function auditCall<Reply>(
  action: string,
  { actor, request, params, sent }: Call,
  handle: () => Promise<Reply>,
): Promise<Reply> {
  const target = cleanText(Object.values(fieldsOf(params)).join("/"), MAX_TARGET_LENGTH) || null;
  const entry = {
    actor: actor.name,
    actorKind: actor.memberId ? ("member" as const) : ("token" as const),
    address: clientAddress(request.headers),
    action,
    target,
    fields: Object.keys(fieldsOf(sent)).slice(0, MAX_FIELDS),
  };
  return audited(entry, handle, (reply) =>
    reply instanceof Response && !reply.ok
      ? { error: `http_${reply.status}` }
      : {
          target: target ?? firstOf(reply, ["slug", "id"]),
          targetName: firstOf(reply, ["email", "name"]),
        },
  );
}
