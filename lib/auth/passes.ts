import { randomUUID } from "node:crypto";
import { processWide } from "@/lib/common/process-wide";
import type { Actor } from "./actor";

/**
 * While the server draws a page, it reads its own API for the member whom it has just let in. A pass spares each of
 * those reads the lookup of the session. It never leaves this machine, and works only in this process.
 */
const HEADER = "x-landfall-pass";

const passes = () => processWide("passes", () => new Map<string, Actor>());

/** The headers with which to read as `actor` until `end` aborts. */
export function issuePass(actor: Actor, end: AbortSignal): Record<string, string> {
  const pass = randomUUID();
  passes().set(pass, actor);
  end.addEventListener("abort", () => passes().delete(pass));
  return { [HEADER]: pass };
}

export const passHolder = ({ method, headers }: Request) =>
  method === "GET" ? passes().get(headers.get(HEADER) ?? "") : undefined;
