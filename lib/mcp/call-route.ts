import { inputSchema } from "@/lib/api/openapi/json-schema";
import type { OperationSpec } from "@/lib/api/operation";
import type { Route } from "@/lib/api/route-modules";
import { AppError } from "@/lib/common/errors";

export type Fields = Record<string, unknown>;

/** Gives the route's reply, or throws its error. */
export type Call = (route: Route, args: Fields) => Promise<Fields>;

const described = new WeakMap<Route, ReturnType<typeof describeInput>>();

const describeInput = ({ params, query, body }: OperationSpec) => ({
  all: inputSchema(params, query, body),
  inPath: inputSchema(params).properties,
  inBody: inputSchema(body).properties,
});

/** Kept, since every request lists the tools afresh. */
export function inputOf(route: Route) {
  const input = described.get(route) ?? describeInput(route.spec);
  described.set(route, input);
  return input;
}

function asText(name: string, value: unknown): string {
  if (typeof value !== "object") return String(value);
  throw new AppError("invalid_request", `${name}: must be text, a number, true or false`);
}

/** Puts each argument where the route declares it. The route does all the checking. */
function place(route: Route, args: Fields) {
  const { inPath, inBody } = inputOf(route);
  const placed = { params: {} as Fields, body: {} as Fields, query: new URLSearchParams() };
  for (const [name, value] of Object.entries(args)) {
    if (name in inPath) placed.params[name] = asText(name, value);
    else if (name in inBody) placed.body[name] = value;
    else for (const item of [value].flat()) placed.query.append(name, asText(name, item));
  }
  return placed;
}

/** The route sees the agent's own headers, and so the same token and address as it would over HTTP. */
export function routeCaller({ url, headers }: Request): Call {
  return async (route, args) => {
    const { params, query, body } = place(route, args);
    const content = route.spec.body && { method: "POST", body: JSON.stringify(body) };
    const request = new Request(new URL(`?${query}`, url), { headers, ...content });
    const response = await route(request, { params: Promise.resolve(params) });
    const reply = await response.json();
    if (response.ok) return reply;
    const wait = response.headers.get("retry-after");
    throw new AppError(reply.error.code, reply.error.message + (wait ? ` Retry after ${wait} s.` : ""));
  };
}
