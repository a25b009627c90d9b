import { expect, test } from "vitest";
import { migrate } from "@/lib/db/migrate";
import { createDatabase, query } from "../support/postgres";
import { loadDump } from "./release";

const EXPIRY = "2024-03-02T12:00:00.000Z";
const link = (url: string, needsKey: boolean, expiresAt: string | null = null) => ({
  url,
  kind: "video",
  needsKey,
  expiresAt,
});
const signed = (index: number, expiresAt: string | null = EXPIRY) =>
  link(`https://cdn.invalid/${index}.mp4?signature=x`, false, expiresAt);
const keyed = (index: number) => link(`https://openrouter.invalid/content?index=${index}`, true);
const outside = (index: number) => link(`https://storage.invalid/${index}.mp4`, false);
const both = (first: object, { url, needsKey }: ReturnType<typeof link>) => ({
  ...first,
  alternate: { url, needsKey },
});

/** What 0.1.0 stored, and what that becomes if it changes. */
const SHAPES: Record<string, [stored: object[] | null, upgraded?: object[]]> = {
  "only signed": [[signed(0)]],
  "only signed, two videos": [[signed(0), signed(1)]],
  "only keyed": [[keyed(0)]],
  "only keyed, two videos": [[keyed(0), keyed(1)]],
  "only unsigned, one of them outside": [[keyed(0), outside(1)]],
  both: [[signed(0), keyed(0)], [both(signed(0), keyed(0))]],
  "twelve videos": [
    [...Array(12).keys()].map((n) => signed(n)).concat([...Array(12).keys()].map(keyed)),
    [...Array(12).keys()].map((n) => both(signed(n), keyed(n))),
  ],
  "fewer signed than keyed": [
    [signed(0), keyed(0), keyed(1)],
    [both(signed(0), keyed(0)), keyed(1)],
  ],
  "fewer keyed than signed": [
    [signed(0), signed(1), keyed(0)],
    [both(signed(0), keyed(0)), signed(1)],
  ],
  "an outside unsigned link": [
    [signed(0), signed(1), outside(0), keyed(1)],
    [both(signed(0), outside(0)), both(signed(1), keyed(1))],
  ],
  "no expiry": [
    [signed(0, null), signed(1, null), keyed(0), keyed(1)],
    [both(signed(0, null), keyed(0)), both(signed(1, null), keyed(1))],
  ],
  // Nothing tells these from two videos, so neither is given up.
  "no expiry and an outside link": [[signed(0, null), outside(0)]],
  erased: [null],
};

test("the upgrade makes one output of OpenRouter's two links to a video, and queues no file", async () => {
  const url = await createDatabase("TEMPLATE template0");
  await loadDump(url);
  const store = (slug: string, jobId: string, outputs: object[] | null) =>
    query(
      url,
      `INSERT INTO jobs (source_id, job_id, created_at, updated_at, outcome, outputs, erased_at)
       SELECT id, $2, now(), now(), 'completed', $3::jsonb, CASE WHEN $3 IS NULL THEN now() END FROM sources WHERE slug = $1`,
      [slug, jobId, outputs && JSON.stringify(outputs)],
    );
  for (const [name, [stored]] of Object.entries(SHAPES)) await store("openrouter", name, stored);
  await store("sume", "another provider", [signed(0), keyed(0)]);

  await migrate(url);

  const rows = await query(url, "SELECT job_id, outputs FROM jobs");
  const outputs = Object.fromEntries(rows.map((row) => [row.job_id, row.outputs]));
  for (const [name, [stored, upgraded = stored]] of Object.entries(SHAPES)) {
    expect.soft(outputs[name], name).toEqual(upgraded);
  }
  expect(outputs["another provider"]).toEqual([signed(0), keyed(0)]);
  expect(await query(url, "SELECT FROM files")).toEqual([]);
});
