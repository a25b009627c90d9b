import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { DOCS } from "./manual";

const proseOf = (page: string) => readFileSync(page, "utf8").replace(/```.*?```/gs, "");

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

test("every link in the manual leads to a file, and to a heading in it", () => {
  const broken = ["README.md", "CHANGELOG.md", ...DOCS]
    .flatMap(linksOf)
    .filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)));
  expect(broken).toEqual([]);
});

test("the README links to every page of the manual", () => {
  expect(linksOf("README.md").map(({ target }) => target)).toEqual(expect.arrayContaining(DOCS));
});
