import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { PROVIDER_NAMES } from "@/lib/providers/registry";

/** A folder may import only from the layers below its own. */
const LAYERS = [
  ["app", "lib/cli"],
  ["components", "lib/runtime", "lib/mcp"],
  ["lib/api"],
  ["lib/overview", "lib/redelivery", "lib/alerts", "lib/monitoring"],
  ["lib/copying", "lib/retention", "lib/usage", "lib/health", "lib/backfill"],
  ["lib/polling"],
  ["lib/jobs", "lib/deliveries"],
  ["lib/ingest"],
  ["lib/forwarding"],
  ["lib/bulk", "lib/files", "lib/prices"],
  ["lib/sources", "lib/simulators"],
  ["lib/auth", "lib/work"],
  ["lib/providers", "lib/db"],
  ["lib/http"],
  ["lib/common"],
];

/** The only imports that may point up, and only as `import type`, which leaves nothing at run time. */
const TYPES_FROM_ABOVE = [
  { from: "components/ui/api-types.ts", to: "dist/types/routes", isType: true },
  { from: "lib/forwarding/body.ts", to: "lib/jobs/fields", isType: true },
];

const KNOWS_PROVIDERS = /^lib\/(providers|simulators|cli\/demo)\//;

const files = ["app", "components", "lib"]
  .flatMap((top) => readdirSync(join(PACKAGE_ROOT, top), { recursive: true }).map((file) => `${top}/${file}`))
  .filter((path) => /\.tsx?$/.test(path) && !path.startsWith("lib/db/generated/"))
  .map((path) => ({ path, text: readFileSync(join(PACKAGE_ROOT, path), "utf8") }));

const folderOf = (path: string) => /^(lib\/)?[^/]+/.exec(path)![0];
const layerOf = (path: string) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));

const imports = files.flatMap(({ path, text }) =>
  ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => /^(@\/|\.)/.test(fileName) && !fileName.endsWith(".json"))
    .map(({ fileName: name, pos }) => ({
      from: path,
      isType: text.startsWith("import type ", text.lastIndexOf("import ", pos)),
      to: name.startsWith("@/") ? name.slice(2) : relative(".", join(path, "..", name)),
    })),
);

test("every folder has its layer, and imports point down", () => {
  expect(files.map(({ path }) => path).filter((path) => layerOf(path) < 0)).toEqual([]);
  const between = imports.filter(({ from, to }) => folderOf(from) !== folderOf(to));
  expect(between).toContainEqual({ from: "lib/db/client.ts", to: "lib/common/settings", isType: false });
  expect(between.filter(({ from, to }) => layerOf(to) <= layerOf(from))).toEqual(TYPES_FROM_ABOVE);
});

test("only the demo uses the simulators", () => {
  const users = imports.filter(({ to }) => folderOf(to) === "lib/simulators").map(({ from }) => from);
  expect(users.filter((path) => !/^lib\/(simulators|cli\/demo)\//.test(path))).toEqual([]);
});

test("nothing but the providers, their simulators and the demo singles out a provider", () => {
  const name = `(${PROVIDER_NAMES.join("|")})`;
  const singlesOut = new RegExp(
    [
      // In TypeScript or SQL: a comparison, a case, a list, a key of a table, or the provider's own module.
      `([!=]==?|provider\\w* (=|<>|IN \\()|case|WHEN|\\[)\\s*["']${name}["']`,
      `^\\s*${name}:`,
      `(providers[./]|from "\\./)${name}\\b`,
    ].join("|"),
    "m",
  );
  const found = files.filter(({ text }) => singlesOut.test(text)).map(({ path }) => path);
  expect(found).toContain("lib/providers/registry.ts");
  expect(found.filter((path) => !KNOWS_PROVIDERS.test(path))).toEqual([]);
});
