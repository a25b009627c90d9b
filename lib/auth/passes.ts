import { randomUUID } from "node:crypto";
import { processWide } from "@/lib/common/process-wide";
import type { Actor } from "./actor";

/**
 * A pass stands for the member whom the server has let in to a page, while that page is drawn. It spares each of the
 * page's reads the lookup of the session, and it never leaves this process.
 */
export const PASS_HEADER = "x-landfall-pass";

const passes = () => processWide("passes", () => new Map<string, Actor>());

export function issuePass(actor: Actor) {
  const pass = randomUUID();
  passes().set(pass, actor);
  return { pass, revoke: () => void passes().delete(pass) };
}

type Carrier = Pick<Headers, "get">;

export const passHolder = (headers: Carrier) => passes().get(headers.get(PASS_HEADER) ?? "");

/** For a page. A request that has gone round the server's guard is shown nothing. */
export function admittedActor(headers: Carrier): Actor {
  const actor = passHolder(headers);
  if (!actor) throw new Error("This page was asked for without a pass. Start Landfall with `npm start`.");
  return actor;
}
