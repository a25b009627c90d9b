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

function messageOf(issue: z.core.$ZodIssue): string {
  const isRepeated =
    issue.code === "invalid_type" && issue.expected === "string" && Array.isArray(issue.input);
  return isRepeated ? "takes one value, not a list or a repeat" : issue.message;
}

export function parseInput(schema: z.ZodType, value: unknown): unknown {
  checkStorable(value);
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map((issue) => (issue.path.length > 0 ? `${issue.path.join(".")}: ${messageOf(issue)}` : issue.message));
  throw new AppError("invalid_request", problems.join("; "));
}

/** Values are trimmed, blank means unset, and a repeated name gives a list, which most schemas refuse. */
export function queryOf(request: Request): Record<string, string | string[]> {
  const query = new Map<string, string | string[]>();
  for (const [name, text] of new URL(request.url).searchParams) {
    const value = text.trim();
    if (value) query.set(name, query.has(name) ? [query.get(name) ?? [], value].flat() : value);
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
  } catch (error) {
    if (error instanceof AppError) throw error;
    // The parser's own message quotes the body, which may hold a secret.
    throw new AppError("invalid_request", "The request's body is not valid JSON.");
  }
}
