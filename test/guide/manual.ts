import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const DOCS = readdirSync("docs")
  .filter((name) => name.endsWith(".md"))
  .map((name) => join("docs", name));

/** The manual's calls to `$API`. A body in which the shell expands a variable is left out. */
export const curlExamples = () =>
  DOCS.flatMap((page) => [
    ...readFileSync(page, "utf8").matchAll(/^curl (?:-X (\w+) )?"\$API([^"?]+).*$/gm),
  ]).map(([line, method, path]) => ({
    line,
    method: method?.toLowerCase() ?? (line.includes("--json") ? "post" : "get"),
    path: `/api/v1${path}`,
    body: line.match(/--json '(.*)'/)?.[1],
  }));
