// Lists the API's routes for the type checker, which cannot find a module by its path as the bundler can.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "..");

const entries = readdirSync(join(ROOT, "app/api"), { recursive: true, encoding: "utf8" })
  .map((file) => `/api/${file.replaceAll("\\", "/")}`)
  .filter((file) => /^\/api\/(v1|auth)\/.*\/route\.ts$/.test(file))
  .sort()
  .map((file) => {
    const path = file.replace(/^\/api\/v1|\/route\.ts$/g, "").replace(/\[\w+\]/g, "*");
    return `  "${path}": typeof import("@/app${file.replace(/\.ts$/, "")}");\n`;
  });

mkdirSync(join(ROOT, "dist/types"), { recursive: true });
writeFileSync(join(ROOT, "dist/types/routes.d.ts"), `export interface Routes {\n${entries.join("")}}\n`);
