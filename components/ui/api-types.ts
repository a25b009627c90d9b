import type { z } from "zod";
// `npm run typecheck` writes this list of the modules in app/api.
import type { Routes } from "@/dist/types/routes";
import type { Page } from "@/lib/common/schemas";

export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** A segment that a variable fills is a parameter. */
type Segment<Text> = `${number}` extends Text ? "*" : Text & string;

type Pattern<Path> = Path extends `${infer First}/${infer Rest}`
  ? `${Segment<First>}/${Pattern<Rest>}`
  : Segment<Path>;

/** A query must come from `apiPath`, which checks it. One that is spelled out matches no route. */
type WithoutQuery<Path> = Path extends `${infer Route}?${infer Query}`
  ? string extends Query
    ? Route
    : Path
  : Path;

type Module<Path> = Routes[Pattern<WithoutQuery<Path>> & keyof Routes];

type SpecIn<Route, Verb> = Route[Verb & keyof Route] extends infer Handler
  ? Handler extends { spec: infer Spec }
    ? Spec
    : never
  : never;

/** What the route gave to `operation()`, or never. */
type Spec<Verb, Path> = SpecIn<Module<Path>, Verb>;

/** `Path` itself if a route answers there. A path kept in a variable needs `as const`. */
export type ApiPath<Verb extends Method, Path extends string> = [Spec<Verb, Path>] extends [never]
  ? `There is no route ${Verb} ${Path}`
  : Path;

export type ReplyOf<Verb, Path> = Spec<Verb, Path> extends { reply?: z.ZodType<infer Reply> } ? Reply : never;

export type RowOf<Path> = ReplyOf<"GET", Path> extends Page<infer Row> ? Row : never;

/** A body with nothing required may be left out. */
type OrNothing<Body> = Record<string, never> extends Body ? Body | undefined : Body;

export type BodyOf<Verb, Path> =
  Spec<Verb, Path> extends { body: infer Schema } ? OrNothing<z.input<Schema>> : undefined;

/** What is written into a query string for the route to read `Value`. */
type Written<Value> = Value extends readonly (infer Item)[]
  ? Item | readonly Item[]
  : Value extends object
    ? string
    : Value;

/** A list of texts is a parameter as the page's own URL holds it, which only the API can judge. */
type QueryIn<Spec> = Spec extends { query: infer Schema }
  ? {
      [Name in keyof z.input<Schema>]:
        | Written<z.output<Schema>[Name & keyof z.output<Schema>]>
        | readonly string[]
        | null;
    }
  : never;

/** `readView` turns a `range` into `from`. */
type WithRange<Query> = "from" extends keyof Query ? Query & { range?: string | null } : Query;

export type QueryOf<Path> = WithRange<QueryIn<Spec<Method, Path>>>;
