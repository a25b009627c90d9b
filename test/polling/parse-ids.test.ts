import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseIds } from "@/components/polling/parse-ids";

const idsIn = (text: string) => parseIds(text, "sume").ids;

const providerIds = fc.uniqueArray(
  fc.oneof(
    fc.uuid().map((id) => `job_${id}`),
    fc.uuid({ version: 4 }).filter((id) => /[a-f]/.test(id)),
    fc.stringMatching(/^gen-vid-\d{10}-[a-zA-Z0-9]{20}$/),
    fc.stringMatching(/^[a-z][a-z0-9]{25}$/),
    fc.stringMatching(/^resp_\d[a-f0-9]{2,30}$/),
  ),
  { minLength: 1 },
);

type Layout = (ids: string[]) => string;
const lines =
  (line: (id: string, index: number) => string): Layout =>
  (ids) =>
    ids.map(line).join("\n");

const LISTS: Layout[] = [
  ...["\n", "\r\n", "\r", "\t", " ", ", ", ";", " | ", "\u00a0", "，", "\u200b\n"].map(
    (gap) => (ids: string[]) => ids.join(gap) + gap,
  ),
  (ids) => JSON.stringify(ids, null, 2),
  (ids) => `('${ids.join("','")}')`,
  lines((id) => `- \`${id}\``),
  lines((id, index) => `${index + 1}. “${id}”`),
  (ids) => `\ufeff${[...ids, ...ids].join("\n")}`,
];

const SURROUNDED: Layout[] = [
  ...["Job ID", "jobId", "Stuck since Monday:", "task_ref", "Job ID\n------"].map(
    (heading) => (ids: string[]) => [heading, ...ids].join("\r\n"),
  ),
  (ids) => `id,state\r\n${lines((id) => `${id},failed`)(ids)}`,
  (ids) => `Job ID\n${ids.join(", ")}`,
  ...[",", ";", "\t"].map((delimiter) => (ids: string[]) => {
    const rows = ids.map((id) => [
      "sume",
      id,
      'No "req_12345678",\nsorry; job_id=7',
      "false",
      { order: "ord_1" },
    ]);
    return `\ufeff${stringify([["source", "jobId", "error", "test", "metadata"], ...rows], { delimiter })}`;
  }),
  (ids) => `| id | state |\n|---|---|\n${lines((id) => `| ${id} | failed |`)(ids)}`,
  (ids) => ` job_id \n--------\n ${ids.join("\n ")}\n(${ids.length} rows)`,
  lines((id) => `${id}\tcompleted\tveo-3.1-fast\t0.06\t2027-01-02 10:00:00\tfalse`),
  lines((id) => `2027-01-02T10:00:00.123Z WARN request_id=req_a1b2c3d4 job_id=${id} status=500 retry=false`),
  lines((id) => `[02/Jan/2027:10:00:00 +0000] 10.0.0.7 timed out after 3500ms (rate_limited) on ${id}.`),
  lines((jobId) => JSON.stringify({ time: 1798876700000, id: "evt_0001", jobId, test: false })),
  lines((id) => `https://landfall.example.test/jobs/sume/${id}?tab=1`),
];

test("providers' ids are found, and nothing else, whatever surrounds them", () => {
  for (const layOut of [...LISTS, ...SURROUNDED]) {
    fc.assert(
      fc.property(providerIds, (ids) => {
        expect(idsIn(layOut(ids)), layOut(ids)).toEqual(ids);
      }),
      { seed: 7, numRuns: 25 },
    );
  }
});

test("a sender's own ids may be short or numbers, and under a heading they may be words", () => {
  for (const layOut of LISTS)
    expect(idsIn(layOut(["1041", "order-7", "a:2"]))).toEqual(["1041", "order-7", "a:2"]);
  expect(idsIn("id\nkite\nsea")).toEqual(["kite", "sea"]);
});

test("what is left out is told, and so are a table's rows of other sources", () => {
  expect(parseIds("retry job_1 please", "sume")).toMatchObject({
    ids: ["job_1"],
    leftOut: ["retry", "please"],
  });
  expect(parseIds("source,jobId\nsume,'-a1\nfal,b2", "sume")).toMatchObject({
    ids: ["-a1"],
    otherSources: ["fal"],
  });
  expect(idsIn("source,provider,jobId,rawEvent,cost_usd\n")).toEqual([]);
});

test("no text makes it throw", () => {
  const text = fc
    .array(fc.constantFrom('"', ",", "\n", "\t", "id", "a1", " ", "\r", "\0", "é"))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (pasted) => !idsIn(pasted).includes("")),
    { seed: 7, numRuns: 300 },
  );
});
