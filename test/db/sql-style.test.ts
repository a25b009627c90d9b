import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/common/package-root";

const PLAIN_TEXT_QUERY = /\$(query|execute)RawUnsafe\b/;

test("only lib/db hands Prisma a statement as plain text", () => {
  const callers = ["app", "components", "lib", "test"]
    .flatMap((top) =>
      readdirSync(join(PACKAGE_ROOT, top), { recursive: true }).map((file) => `${top}/${file}`),
    )
    .filter((path) => /\.tsx?$/.test(path) && !path.includes("/.next/"))
    .filter((path) => PLAIN_TEXT_QUERY.test(readFileSync(join(PACKAGE_ROOT, path), "utf8")));
  expect(callers).not.toEqual([]);
  expect(callers.filter((path) => !path.startsWith("lib/db/"))).toEqual([]);
});
