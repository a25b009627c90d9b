import type { RouteModules } from "@/lib/api/route-modules";

/** The bundler finds the routes, so there is no list of them to keep. */
export const ROUTES = import.meta.glob("/app/api/v1/**/route.ts") as RouteModules;
