import type { JsonSchema } from "@/lib/api/openapi/types";
import type { Route } from "@/lib/api/route-modules";
import { AppError } from "@/lib/common/errors";
import { type Call, type Fields, inputOf } from "./call-route";

export interface Tool {
  /** Gives the tool its summary, scope and parameters. */
  route: Route;
  /** What an agent needs to know besides the route's summary. */
  hint: string;
  /** A second route, whose parameters may be given instead. */
  or?: Route;
  /** For a tool that makes more than the one call. */
  run?: (call: Call, args: Fields) => Promise<Fields>;
  defaults?: Fields;
  /** The list that `limit` sets the length of, if it is not `data`. */
  rows?: string;
  /** The parameters to show, where all would be too many. The others still work. */
  lists?: string[];
  refuses?: string[];
  /** The names of fields that the reply does without. */
  leavesOut?: RegExp;
  longestText?: number;
  /** Where to find what was cut. */
  whole?: string;
  /** Said of a page that is not the last. */
  ifMore?: string;
}

function parametersOf({ route, or, refuses = [] }: Tool) {
  const { properties: own, required } = inputOf(route).all;
  const properties = { ...own, ...(or && inputOf(or).all.properties) };
  for (const name of refuses) delete properties[name];
  return { properties, required: or ? [] : required };
}

/** An agent pays for every word of the tool list, and the route states a limit when one is broken. */
function withoutLimits({ type, enum: words, items, anyOf, description }: JsonSchema): JsonSchema {
  const [first] = (anyOf ?? []) as JsonSchema[];
  if (first) return withoutLimits({ ...first, description: description ?? first.description });
  return {
    type: Array.isArray(type) ? type[0] : type,
    enum: words,
    items: items && withoutLimits(items as JsonSchema),
    description,
  } as JsonSchema;
}

export function describeTool(tool: Tool) {
  const { properties, required } = parametersOf(tool);
  const listed = Object.entries(properties)
    .filter(([name]) => tool.lists?.includes(name) ?? true)
    .map(([name, schema]) => {
      const preset = tool.defaults?.[name];
      // The route's description may speak of its own default.
      const ownDefault = preset !== undefined && { default: preset, description: undefined };
      return [name, { ...withoutLimits(schema), ...ownDefault }];
    });
  const { summary, audit } = tool.route.spec;
  return {
    description: `${summary}. ${tool.hint}`,
    inputSchema: { type: "object" as const, properties: Object.fromEntries(listed), required },
    annotations: { readOnlyHint: !audit, openWorldHint: Boolean(audit) },
  };
}

/** Agents send these for a parameter that they do not mean to use. */
const isUnset = (value: unknown) => value === null || value === "" || (Array.isArray(value) && !value.length);

/** A misspelt name is refused, since some routes would pass over it. */
export function argumentsFor(tool: Tool, sent: Fields): Fields {
  const names = Object.keys(parametersOf(tool).properties);
  const unknown = Object.keys(sent).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const known = names.join(", ") || "none";
    throw new AppError("invalid_request", `${unknown}: no such parameter. This tool takes: ${known}`);
  }
  return Object.fromEntries(Object.entries(sent).filter(([, value]) => !isUnset(value)));
}
