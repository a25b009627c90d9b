import type { z } from "zod";
import type { Actor } from "@/lib/auth/actor";
import { authorize } from "@/lib/auth/authorize";
import type { Scope } from "@/lib/auth/roles";
import { auditCall } from "./audit-entry";
import { errorResponse } from "./error-response";
import { parseInput, queryOf, readJson } from "./input";
import { withApiHeaders } from "./security-headers";

/** One API route, described once: for validating requests, for the audit trail and for OpenAPI. */
export interface OperationSpec {
  summary: string;
  scope: Scope;
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  /** A body for the reference to show, where the required fields alone are not enough. */
  example?: object;
  /** Turns the body's text into what `body` checks, in place of `JSON.parse`. */
  parseBody?: (text: string) => unknown;
  /** The JSON reply, or the media types of a handler that makes its own `Response`. */
  reply: z.ZodType | { mediaTypes: string[] };
  status?: number;
  /** Other statuses with which the handler may answer in the shape of `reply`. */
  otherStatuses?: number[];
  /**
   * What the audit trail calls it, such as `job.redeliver`. Every operation that changes something has one. The
   * code that it runs says what changed, or that nothing did, through lib/auth/audit-notes.ts.
   */
  audit?: string;
}

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : undefined;

interface OperationInput<Spec extends OperationSpec> {
  params: Parsed<Spec["params"]>;
  query: Parsed<Spec["query"]>;
  body: Parsed<Spec["body"]>;
  actor: Actor;
  request: Request;
}

type Reply<Spec extends OperationSpec> = Spec["reply"] extends z.ZodType
  ? z.output<Spec["reply"]> | Response
  : Response;

/** Makes a route handler that authorizes, parses, calls `handle` and turns errors into replies. */
export function operation<Spec extends OperationSpec>(
  spec: Spec,
  handle: (input: OperationInput<Spec>) => Promise<Reply<Spec>>,
) {
  async function handler(request: Request, context: { params: Promise<unknown> }): Promise<Response> {
    try {
      const actor = await authorize(request, spec.scope);
      const sent = spec.body && (await readJson(request, undefined, spec.parseBody));
      const input = {
        params: spec.params && parseInput(spec.params, await context.params),
        query: spec.query && parseInput(spec.query, queryOf(request)),
        body: spec.body && parseInput(spec.body, sent),
        actor,
        request,
      } as OperationInput<Spec>;
      // An app expects every job that it starts, which would bury what people did.
      const isRoutine = spec.scope === "expect" && !actor.memberId;
      const reply =
        spec.audit && !isRoutine
          ? await auditCall(spec.audit, { actor, request, params: input.params, sent }, () => handle(input))
          : await handle(input);
      return withApiHeaders(
        reply instanceof Response ? reply : Response.json(reply, { status: spec.status ?? 200 }),
      );
    } catch (error) {
      return errorResponse(error);
    }
  }
  return Object.assign(handler, { spec });
}
