import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { deliveryGroups } from "@/lib/deliveries/groups";
import { sendTestEvent } from "@/lib/deliveries/test-event";
import { createDestination } from "@/lib/forwarding/destinations";
import { resendJob } from "@/lib/forwarding/resend";
import { receive } from "@/lib/ingest/receive";
import { providers } from "@/lib/providers/registry";
import { requireSource, requireSourceById } from "@/lib/sources/cache";
import { createSource } from "@/lib/sources/create";
import { deleteSource } from "@/lib/sources/delete";
import { completed, jobNamed, newSlug, recoverAll, send, sumeSource } from "../deliveries/support";
import { useDatabase } from "../support/database";
import { until } from "../support/waiting";

useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

test("a source for the wrong provider is deleted, and its rejections recover at the right one", async () => {
  const slug = newSlug();
  const mistaken = await createSource({
    slug,
    provider: "openrouter",
    secrets: ["old"],
    expiredAs: "canceled",
  });
  const { jobId } = await sendTestEvent(mistaken);
  await send(slug, "right", completed("kept"));
  const app = await createDestination({ name: "App", url: "http://127.0.0.1:1", paused: true });
  await resendJob(slug, jobId, app.id);

  await deleteSource(slug);
  expect(await db().forward.count({ where: { jobId } })).toBe(0);
  await expect(requireSource(slug)).rejects.toMatchObject({ code: "not_found" });
  expect(await jobNamed(jobId)).toBeNull();
  expect(await db().sourceSecret.count({ where: { sourceId: mistaken.id } })).toBe(0);
  expect(await deliveryGroups()).toMatchObject([{ source: null, reason: "unknown_source", count: 1 }]);

  expect(await createSource({ slug, provider: "sume", secrets: ["right"] })).toMatchObject({
    providerName: "sume",
    expiredAs: "failed",
    retiredSecrets: [],
  });
  expect((await recoverAll({ source: slug })).tallies).toEqual({ accepted: 1 });
  expect(await jobNamed("kept")).toMatchObject({ outcome: "completed", retries: 1 });
  expect(await deliveryGroups()).toEqual([]);
});

test("a source that is built in, has had anything authentic or is in a destination's filter stays", async () => {
  const [withJob, withPing, filtered] = [
    await sumeSource("right"),
    await sumeSource("right"),
    await sumeSource(),
  ];
  await send(withJob, "right", completed("real"));
  await send(withPing, "right", []);
  await createDestination({ name: "App", url: "http://127.0.0.1:1", sources: [filtered], paused: true });
  for (const slug of ["sume", withJob, withPing, filtered]) {
    await expect(deleteSource(slug)).rejects.toMatchObject({ code: "conflict" });
  }
});

test("a webhook that is acknowledged while its source is deleted brings the source back", async () => {
  const slug = await sumeSource("right");
  const body = Buffer.from(JSON.stringify(completed("in-flight")));
  const headers = { ...providers.sume.sign!(body, "right", new Date()), "content-length": `${body.length}` };
  let finishSending: ((body: Buffer) => void) | undefined;
  const answer = receive(slug, headers, {
    whole: () =>
      new Promise((resolve) => {
        finishSending = resolve;
      }),
    chunks: () => new Blob([body]).stream().values(),
  });
  await until(() => finishSending);

  await deleteSource(slug);
  finishSending!(body);
  expect((await answer).status).toBe(200);
  expect(await requireSourceById((await jobNamed("in-flight"))!.sourceId)).toMatchObject({
    slug,
    secrets: [],
  });
  await expect(createSource({ slug, provider: "fal" })).rejects.toMatchObject({ code: "conflict" });
});
