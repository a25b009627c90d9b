import type { OperationSpec } from "./operation";

/** What `operation()` makes. */
export interface Route {
  (request: Request, context: { params: Promise<unknown> }): Promise<Response>;
  spec: OperationSpec;
}

/** Loaders of the route modules, by file: `/app/api/v1/jobs/[source]/route.ts`. */
export type RouteModules = Record<string, () => Promise<Record<string, Route>>>;

export const pathOf = (file: string) =>
  file.replace(/^\/app|\/route\.ts$/g, "").replace(/\[(\w+)\]/g, "{$1}");

/** Gives a function that finds a path's module and its parameters. As in Next, a fixed name beats a parameter. */
export function routeFinder(routes: RouteModules) {
  const patterns = Object.entries(routes)
    .map(([file, load]) => ({ path: pathOf(file), load }))
    .sort((one, other) => (one.path < other.path ? -1 : 1))
    .map(({ path, load }) => ({
      pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
      load,
    }));
  return (path: string) => {
    const found = patterns.find(({ pattern }) => pattern.test(path));
    const named = Object.entries(found?.pattern.exec(path)?.groups ?? {});
    const params = Object.fromEntries(named.map(([name, text]) => [name, decodeURIComponent(text)]));
    return found && { load: found.load, params };
  };
}

export type FindRoute = ReturnType<typeof routeFinder>;
