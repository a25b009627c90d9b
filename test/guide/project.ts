import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "@/lib/common/package-root";

const read = (path: string) => readFileSync(join(PACKAGE_ROOT, path), "utf8");

export const GUIDE = read("docs/guide.md");

/** The first code block after the guide names `file`. */
export function blockOf(file: string): string {
  return GUIDE.slice(GUIDE.indexOf(`\`${file}\``)).match(/```\w+\n(.*?)```/s)![1]!;
}

export const NEXT_ROUTE = "app/webhooks/landfall/route.ts";

/** A reader's folder: the docs' files as they stand, with this checkout's libraries. */
export function writeProject(document: object): string {
  const folder = mkdtempSync(join(tmpdir(), "landfall-guide-"));
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(folder, "node_modules"));
  const compilerOptions = {
    target: "es2022",
    module: "preserve",
    strict: true,
    noUncheckedIndexedAccess: true,
    skipLibCheck: true,
    noEmit: true,
    types: ["node"],
  };
  const files = {
    ...Object.fromEntries(
      ["orders.ts", "server.ts", "checkout.ts", NEXT_ROUTE].map((file) => [file, blockOf(file)]),
    ),
    "api-example.ts": read("docs/api.md").match(/```ts\n(.*?)```/s)![1]!,
    "type-checks.ts": read("test/guide/type-checks.ts"),
    "openapi.json": JSON.stringify(document),
    "package.json": JSON.stringify({ type: "module" }),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs a library's command in the folder. If it fails, the error has what it printed. */
export async function runIn(folder: string, [command, ...args]: string[]): Promise<void> {
  await promisify(execFile)(join(folder, "node_modules/.bin", command!), args, { cwd: folder }).catch(
    (error) => {
      throw new Error(`${error.message}${error.stdout}`);
    },
  );
}
