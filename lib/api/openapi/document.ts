import { pathOf, type RouteModules } from "../route-modules";
import { describeOperation } from "./describe-operation";
import { FORWARD_WEBHOOKS } from "./forwards";
import { OTHER_PATHS } from "./other-paths";
import { withReferences } from "./references";
import type { ApiDocument, Paths } from "./types";

export async function apiDocument(routes: RouteModules): Promise<ApiDocument> {
  const paths: Paths = {};
  for (const file of Object.keys(routes).sort((a, b) => pathOf(a).localeCompare(pathOf(b), "en"))) {
    const path = pathOf(file);
    const operations = Object.entries((await routes[file]?.()) ?? {}).flatMap(([name, { spec }]) => {
      const method = name.toLowerCase();
      return spec ? [[method, describeOperation(method, path, spec)]] : [];
    });
    paths[path] = Object.fromEntries(operations);
  }
  const { described, schemas } = withReferences({
    paths: { ...paths, ...OTHER_PATHS },
    webhooks: FORWARD_WEBHOOKS,
  });
  return {
    openapi: "3.1.0",
    info: {
      title: "Landfall",
      version: "1",
      description: "Everything that the dashboard does. A token needs the scope that each operation names.",
    },
    servers: [{ url: "/" }],
    ...described,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas,
    },
  };
}
