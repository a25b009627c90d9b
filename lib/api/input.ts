import type { z } from "zod";
import { AppError } from "@/lib/common/errors";

const MAX_BODY_KIB = 2048;
const MAX_DEPTH = 32;

/** Refuses what Postgres or a recursive schema would choke on, before either sees it. */
function checkStorable(value: unknown, depth = 0): void {
  if (depth > MAX_DEPTH)
    throw new AppError("invalid_request", `JSON may be nested ${MAX_DEPTH} levels at most.`);
  if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed())) {
    throw new AppError("invalid_request", "Text may not hold a NUL character or half of a surrogate pair.");
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    checkStorable(key);
    checkStorable(item, depth + 1);
  }
}

export function parseInput(schema: z.ZodType, value: unknown): unknown {
  checkStorable(value);
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  throw new AppError("invalid_request", problems.join("; "));
}

/** Values are trimmed, blank means unset, and a repeated name reads as a comma-separated list. */
export function queryOf(request: Request): Record<string, string> {
  const query = new Map<string, string>();
  for (const [name, text] of new URL(request.url).searchParams) {
    const value = text.trim();
    if (value) query.set(name, query.has(name) ? `${query.get(name)},${value}` : value);
  }
  return Object.fromEntries(query);
}

/** No body reads as `{}`. */
export async function readJson(
  request: Request,
  maxKib = MAX_BODY_KIB,
  parse: (text: string) => unknown = JSON.parse,
): Promise<unknown> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of request.body ?? []) {
    size += part.length;
    if (size > maxKib * 1024) throw new AppError("too_large", `The request's body is over ${maxKib} KiB.`);
    parts.push(part);
  }
  try {
    return parse(new TextDecoder().decode(Buffer.concat(parts)).trim() || "{}");
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw new AppError("invalid_request", "The request's body is not valid JSON.");
  }
}
