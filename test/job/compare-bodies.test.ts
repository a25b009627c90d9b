import { expect, test } from "vitest";
import { compareBodies } from "@/components/job/compare-bodies";

const compare = (first: string, repeat: string) => compareBodies(Buffer.from(first), Buffer.from(repeat));

test("the same bytes are told apart from the same JSON", () => {
  expect(compare('{"a":1}', '{"a":1}')).toBe("identical");
  expect(compare('{"a":1}', '\uFEFF{ "a": 1 }\r\n')).toBe("spelling");
});

test("a change is shown with a little of what surrounds it", () => {
  expect(compare("[1,2,3,4,5,6,1.0]", "[1,2,3,4,5,6,1]").map(({ sign, text }) => sign + text)).toEqual([
    " [",
    "   1",
    " ⋮",
    "   5",
    "   6",
    "-  1.0",
    "+  1",
    " ]",
  ]);
});

test("a change far into a long line is shown", () => {
  const body = (word: string) => Buffer.from(`{"text":"${"a".repeat(5000)}${word}${"z".repeat(5000)}"}`);
  const changed = (compareBodies(body("FIRST"), body("second")) as any[]).filter(({ sign }) => sign !== " ");
  expect(changed).toEqual([
    { sign: "-", text: expect.stringMatching(/^ +"text": "a+…a{100}FIRSTz{1,999}…$/) },
    { sign: "+", text: expect.stringMatching(/^ +"text": "a+…a{100}secondz{1,999}…$/) },
  ]);
});
