import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { getDelivery } from "@/lib/deliveries/detail";
import { deliveryGroups } from "@/lib/deliveries/groups";
import { listDeliveries } from "@/lib/deliveries/list";
import { countCandidates } from "@/lib/deliveries/recovery/candidates";
import { deliveryQuery, recoverySchema } from "@/lib/deliveries/schemas";
import { createSource } from "@/lib/sources/create";
import { addSecret } from "@/lib/sources/update";
import { useDatabase } from "../support/database";
import { completed, send } from "./support";

useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

const SLUGS = ["one", "two", "nobody"];
const minute = (index: number) => new Date(Date.UTC(2026, 0, 1, 0, index));
const sent: any[] = [];

beforeAll(async () => {
  for (const slug of ["one", "two"]) await createSource({ slug, provider: "sume", secrets: ["right"] });
  for (let index = 0; index < 60; index++) {
    const slug = SLUGS[index % 3]!;
    const secret = ["right", "right", "right", "wrong", null][index % 5]!;
    const body = index % 7 === 0 ? [] : completed(`job-${index % 4}`);
    const { deliveryId } = await send(slug, secret, body, { receivedAt: minute(index) });
    sent.unshift({ ...(await db().delivery.findUniqueOrThrow({ where: { id: deliveryId } })), slug });
  }
});

async function allPages(query: object): Promise<string[]> {
  const ids: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await listDeliveries(deliveryQuery.parse({ ...query, cursor, limit: 7 }));
    ids.push(...page.data.map(({ id }) => id));
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return ids;
}

test("any filter pages through exactly its deliveries, newest first, and counts those to recover", async () => {
  const some = (...values: string[]) => fc.array(fc.constantFrom(...values), { minLength: 1, maxLength: 3 });
  const time = fc.nat(60).map((index) => minute(index).toISOString());
  const filters = fc.record(
    {
      source: some(...SLUGS),
      verdict: some("accepted", "duplicate", "unrecognized", "rejected"),
      reason: some(
        "signature_mismatch",
        "missing_signature",
        "unknown_source",
        "unknown_event",
        "missing_id",
      ),
      jobId: fc.constantFrom("job-1", "job-%"),
      from: time,
      to: time,
    },
    { requiredKeys: [] },
  );
  const unfiltered = {};
  await fc.assert(
    fc.asyncProperty(
      filters,
      fc.subarray(["source", "verdict", "reason", "jobId", "from", "to"], { maxLength: 3 }),
      async (all: any, names) => {
        const filter: any = Object.fromEntries(names.map((name) => [name, all[name]]));
        const expected = sent.filter(
          (row) =>
            (filter.source?.includes(row.slug) ?? true) &&
            (filter.verdict?.includes(row.verdict) ?? true) &&
            (filter.reason?.includes(row.reason) ?? true) &&
            (filter.jobId ?? row.jobId) === row.jobId &&
            row.receivedAt.toISOString() >= (filter.from ?? "") &&
            row.receivedAt.toISOString() < (filter.to ?? "9"),
        );
        expect(await allPages(filter)).toEqual(expected.map(({ id }) => id));
        expect(await countCandidates(recoverySchema.parse(filter))).toBe(
          expected.filter(({ reason }) => reason).length,
        );
      },
    ),
    { seed: 1, numRuns: 80, examples: [[unfiltered, []]] },
  );
});

test("groups give each source and reason's count, first and last", async () => {
  const groups = await deliveryGroups();
  expect(groups.reduce((sum, { count }) => sum + count, 0)).toBe(sent.filter(({ reason }) => reason).length);
  for (const group of groups) {
    const members = sent.filter(
      (row) => row.reason === group.reason && row.slug === (group.source ?? "nobody"),
    );
    expect(group).toMatchObject({
      verdict: members[0].verdict,
      count: members.length,
      latestId: members[0].id,
      lastAt: members[0].receivedAt.toISOString(),
      firstAt: members.at(-1).receivedAt.toISOString(),
    });
  }
});

test("a header is masked even when its secret was entered after the request came", async () => {
  const { deliveryId } = await send("one", null, {}, { headers: { "x-note": "entered-only-later" } });
  await addSecret("one", "entered-only-later");
  expect((await getDelivery(deliveryId)).headers).toEqual({ "x-note": "[masked]" });
});
