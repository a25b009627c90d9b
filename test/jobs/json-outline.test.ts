import fc from "fast-check";
import { expect, test } from "vitest";
import { isContainer, membersOf, outlineLines, rootOf, type Span } from "@/components/ui/json-outline";

function rebuild(text: string, { start, end }: Span): string {
  if (!isContainer(text, start)) return text.slice(start, end);
  const { members } = membersOf(text, start, Number.POSITIVE_INFINITY);
  const parts = members.map((member) => (member.key ? `${member.key}:` : "") + rebuild(text, member));
  return `${text[start]}${parts}${text[end - 1]}`;
}

test("the outline of any JSON holds all of it, however it is spaced", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom("", "\t", " \r"), (value, indent) => {
      const text = ` ${JSON.stringify(value, null, indent)}\n`;
      expect(rebuild(text, rootOf(text))).toBe(JSON.stringify(value));
      expect(outlineLines(text)).toEqual(outlineLines(JSON.stringify(value)));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("numbers, escapes and repeated keys stay as they were sent", () => {
  expect(outlineLines('{"a":9007199254740993,"a" : 1.0,"b":["\\u00e9\\":"]}')).toEqual([
    "{",
    '  "a": 9007199254740993',
    '  "a": 1.0',
    '  "b": [',
    '    "\\u00e9\\":"',
    "  ]",
    "}",
  ]);
});

test("deep nesting needs no stack", () => {
  const text = "[".repeat(100_000) + "]".repeat(100_000);
  expect(membersOf(text, 0, 10).members).toEqual([{ key: null, start: 1, end: text.length - 1 }]);
  expect(outlineLines(text)).toHaveLength(200_000);
});
