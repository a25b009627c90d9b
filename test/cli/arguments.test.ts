import fc from "fast-check";
import { expect, test } from "vitest";
import { limit, metadataFilter, moment, slugs } from "@/lib/cli/arguments";
import { jobTable } from "@/lib/cli/job-table";
import { printable } from "@/lib/cli/terminal-text";

test.each([
  ["2h", 120],
  [" 2 H ", 120],
  ["90m", 90],
  ["90 Mins", 90],
  ["1h30m", 90],
  ["1.5 hours", 90],
  ["3 days ago", 3 * 1440],
  ["1w", 7 * 1440],
  ["0s", 0],
])("%j is %i minutes ago", (given, minutes) => {
  const before = Date.now();
  const from = moment(given).getTime() + minutes * 60_000;
  expect(before <= from && from <= Date.now()).toBe(true);
});

test.each([
  ["2027-01-02", "2027-01-02T00:00Z"],
  [" 2027-01-02 08:00 ", "2027-01-02T08:00Z"],
  ["2027-01-02t08:00+0200", "2027-01-02T06:00Z"],
  ["99999999999999999999d", "1970-01-01T00:00Z"],
])("%j is %s", (given, time) => expect(moment(given)).toEqual(new Date(time)));

test.each(["", "2", "1M", "2mo", "-2h", "1,5h", "2h 5", "01/02/2027", "2027-02-30", "yesterday"])(
  "%j is not taken for a time",
  (given) => expect(() => moment(given)).toThrow(/span such as/),
);

test("a filter is read as typed, and never as no filter", () => {
  expect(slugs(" Sume, fal ", ["sume"])).toEqual(["fal", "sume"]);
  expect(metadataFilter(" url = a=b ", [["url", "a=b"]])).toEqual([["url", "a=b"]]);
  for (const given of ["", " , ", "..", "sume/job_1"]) expect(() => slugs(given)).toThrow();
  for (const given of ["customer=", "customer", "=acme"]) expect(() => metadataFilter(given)).toThrow();
  expect(() => metadataFilter("a=2", [["a", "1"]])).toThrow(/only one value/);
  for (const given of ["0", "-1", "1.5", ""]) expect(() => limit(given)).toThrow();
});

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(..."\u001b\u009b\r\n\u202e\\"), fc.string({ unit: "binary" })),
});

test("printable JSON has no control character, and means the same", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const line = printable(JSON.stringify(text));
      expect(line).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(JSON.parse(line)).toBe(text);
    }),
    { seed: 1 },
  );
});

test("the table fits its terminal, wide characters and all, and keeps each id whole", () => {
  const job = { source: "sume", jobId: "job_0123456789abcdef0123", outcome: "failed", costUsd: 0.25 };
  const text = fc.string({
    unit: fc.constantFrom("a", " ", "猫", "\n", "\u001b"),
    maxLength: 200,
    size: "max",
  });
  fc.assert(
    fc.property(fc.integer({ min: 45, max: 200 }), text, text, (width, model, prompt) => {
      const lines = jobTable(width)([{ ...job, model, prompt, createdAt: "2027-01-02T08:00:00Z" } as any]);
      expect(lines[1]).toContain(job.jobId);
      for (const line of lines) {
        expect(line).not.toMatch(/\p{Cc}/u);
        expect(line.replaceAll("猫", "  ").length).toBeLessThanOrEqual(width);
      }
    }),
    { seed: 1 },
  );
});
