import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pathOf, routeFinder } from "@/lib/api/route-modules";
import { PACKAGE_ROOT } from "@/lib/common/package-root";

const files = readdirSync(join(PACKAGE_ROOT, "app/api/v1"), { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith("route.ts"))
  .map((file) => `/app/api/v1/${file}`);
const find = routeFinder(Object.fromEntries(files.map((file) => [file, () => file])));

test("every route is found by its own path, with its parameters as they were before encoding", () => {
  expect(files.length).toBeGreaterThan(50);
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (text) => {
      for (const file of files) {
        const params = {};
        const path = pathOf(file).replace(/\{(\w+)\}/g, (_, name) => {
          params[name] = `${name}/${text}`;
          return encodeURIComponent(params[name]);
        });
        const found = find(path);
        expect([found?.load(), found?.params]).toEqual([file, params]);
      }
    }),
    { seed: 1, numRuns: 20 },
  );
});

test("a fixed name beats a parameter, and an unknown path has no route", () => {
  expect(find("/api/v1/jobs/bulk/preview")?.load()).toBe("/app/api/v1/jobs/bulk/preview/route.ts");
  expect(find("/api/v1/jobs/bulk/job_1")?.params).toEqual({ source: "bulk", jobId: "job_1" });
  expect(find("/api/v1/jobs/a/b/nothing")).toBeUndefined();
});
