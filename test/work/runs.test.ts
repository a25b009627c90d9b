import { expect, test } from "vitest";
import { getBulkRun, startBulkRun } from "@/lib/bulk/runs";
import { db } from "@/lib/db/client";
import { type RunKind, Setback } from "@/lib/work/runs";
import { useDatabase } from "../support/database";
import { advanceRun } from "../support/work";

useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

test("a long setback does not use up a run's tries", async () => {
  const errors = [...Array(12).fill(new Setback("The provider is down.")), new Error("Once")];
  const kind: RunKind = {
    name: "patient",
    async step({ save }) {
      if (errors.length > 0) throw errors.shift();
      return save({ cursor: null, tallies: {}, finished: true });
    },
  };
  const { id } = await startBulkRun(kind, { filter: {}, total: 0, label: "Wait", requestedBy: "test" });
  for (let step = 0; step < 14; step++) {
    await db().bulkRun.update({ where: { id }, data: { wakeAt: new Date(0) } });
    await advanceRun(id, [kind]);
  }
  expect(await getBulkRun(id)).toMatchObject({ state: "done", error: null });
});
