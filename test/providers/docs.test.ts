import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { providers } from "@/lib/providers/registry";

const WORDING = { degraded: "completed, degraded", expired: "the source's `expiredAs`" };

test("the docs' table has every raw event name with its outcome", () => {
  const table = readFileSync("docs/providers.md", "utf8").split("## Events")[1].split("\n## ")[0];
  const documented = [...table.matchAll(/^\| (.+?) \| (`.+?) \| (.+?) \|$/gm)].flatMap(
    ([, label, names, outcome]) =>
      [...names.matchAll(/`(.+?)`/g)].map(([, name]) => `${label}: ${name} is ${outcome}`),
  );
  const inCode = Object.values(providers).flatMap(({ label, events }) =>
    [...events].map(([name, meaning]) => `${label}: ${name} is ${WORDING[meaning] ?? meaning}`),
  );
  expect(documented.sort()).toEqual(inCode.sort());
});
