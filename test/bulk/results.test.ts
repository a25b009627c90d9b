import { expect, test } from "vitest";
import { summarize } from "@/components/bulk/results";

test.each([
  [{ arrived: 2, polled: 1 }, "good", "done"],
  [{ arrived: 2, waiting: 1 }, "busy", "waiting"],
  [{ nothing_came: 2, failed: 1 }, "bad", "none succeeded"],
  [{ delivered: 2, paused: 1 }, "warn", "2 of 3 succeeded"],
  [{ accepted: 1, duplicate: 1, still_rejected: 3 }, "warn", "2 of 5 succeeded"],
  [{ delivered: 1000, queued: 500 }, "neutral", "at least 1,000 of 1,500 succeeded"],
  [{ never_heard_of: 1 }, "bad", "none succeeded"],
  [{}, "neutral", "there was nothing to do"],
])("a run that ended with %j is %s: %s", (counts, look, text) => {
  const results = Object.entries(counts).map(([result, count]) => ({ result, count, jobs: [] }));
  expect(summarize({ state: "done" }, results)).toEqual({ look, text });
});
