import { describe, expect, test, vi } from "vitest";
import { resetSettings } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { concerns } from "@/lib/overview/attention";
import { expectJobs } from "@/lib/polling/expect";
import { addresseeOf } from "@/lib/polling/missed/addressee";
import { checkingLists } from "@/lib/polling/missed/check";
import {
  dismissMissedJobs,
  forgetSettledFinds,
  importMissedJobs,
  listMissedJobs,
} from "@/lib/polling/missed/finds";
import { revisitingUnfinished } from "@/lib/polling/missed/unfinished";
import { readWebhookUrl } from "@/lib/providers/shared/lists";
import { eraseJob } from "@/lib/retention/erase";
import { removeJobs } from "@/lib/retention/remove-jobs";
import { createSource } from "@/lib/sources/create";
import { deleteSource } from "@/lib/sources/delete";
import { prepareSources } from "@/lib/sources/prepare";
import { updateSource } from "@/lib/sources/update";
import { sourceView } from "@/lib/sources/views";
import { claimOn } from "@/test/support/work";
import { checkNow, ended, foundIds, jobIdsOf, keyEntered, minutesAgo, revisitNow } from "./missed-support";
import { jobOf, outcomeChanges, pollLater, useSimulatedSources } from "./support";

const TUNNEL = "https://tunnel.example.test";
process.env.LANDFALL_PUBLIC_URL = TUNNEL;
const simulatedSource = useSimulatedSources();

/** Its key was entered an hour ago. Its jobs name the tunnel, and only `arrive` gets a webhook through. */
async function behindTunnel(provider: "sume" | "replicate" = "sume", fields = {}) {
  const { sim, source } = await simulatedSource(provider, fields);
  const door = sim.webhookUrl;
  Object.assign(sim, { webhookUrl: `${TUNNEL}/api/webhooks/${source.slug}`, showsWebhookUrls: true });
  await keyEntered(source, minutesAgo(60));
  const arrive = (job: Parameters<typeof sim.webhook>[0]) => sim.send(sim.webhook(job), door);
  return { sim, source, arrive };
}

test.each([
  [`${TUNNEL}/api/webhooks/shop`, "here"],
  [`${TUNNEL}/api/webhooks/shop?order=1#top`, "here"],
  ["HTTPS://Tunnel.Example.Test:443/API/Webhooks/Shop/", "here"],
  [`${TUNNEL}//api/webhooks/sh%6Fp`, "here"],
  [`${TUNNEL}/api/webhooks/shop-2`, "elsewhere"],
  [`${TUNNEL}/api/webhooks/shop/more`, "elsewhere"],
  [`${TUNNEL}/hooks?next=/api/webhooks/shop`, "elsewhere"],
  ["https://other.example.test/hooks", "elsewhere"],
  ["https://other.example.test/api/webhooks/shop", "uncertain"],
  ["http://tunnel.example.test/api/webhooks/shop", "uncertain"],
  ["[redacted]", "uncertain"],
])("for the source shop, %s is %s", (url, addressee) => {
  expect(addresseeOf({ mayWantWebhook: true, webhookUrl: readWebhookUrl(url) }, "shop")).toBe(addressee);
});

test("with no public URL set, a tunnel's address is uncertain", ({ onTestFinished }) => {
  const setPublicUrl = (url: string) => {
    process.env.LANDFALL_PUBLIC_URL = url;
    resetSettings();
  };
  setPublicUrl("");
  onTestFinished(() => setPublicUrl(TUNNEL));
  const webhookUrl = new URL(`${TUNNEL}/api/webhooks/shop`);
  expect(addresseeOf({ mayWantWebhook: true, webhookUrl }, "shop")).toBe("uncertain");
});

describe.each(["sume", "replicate"] as const)("%s", (provider) => {
  test("behind a dead tunnel, this source's jobs are imported, and no others or earlier ones", async () => {
    const { sim, source } = await behindTunnel(provider);
    const lost = sim.createJob({ ...ended(5), webhookUrl: `${sim.webhookUrl}?order=7` });
    const runningAtFirst = sim.createJob({ ...ended(30), createdAt: minutesAgo(600) });
    sim.createJob({ ...ended(5), webhookUrl: `${TUNNEL}/api/webhooks/another` });
    const unsaid = sim.createJob({ ...ended(5), webhookUrl: null });
    for (let count = 0; count < 120; count++) sim.createJob(ended(61));
    for (let count = 0; count < 300; count++) sim.createJob(ended(3_000));

    await checkNow(source);
    expect(sim.calls).toHaveLength(2);
    expect((await jobIdsOf(source)).sort()).toEqual([lost.id, runningAtFirst.id].sort());
    // Sume says that a job asked for no webhook; Replicate's list may just not show it.
    expect(await foundIds(source)).toEqual(provider === "sume" ? [] : [unsaid.id]);
    await pollLater(source);
    expect(await jobOf(source, lost.id)).toMatchObject({ outcome: "completed", via: "poll" });
    expect(await checkingLists.dueKeys?.()).not.toContain(source.id);
    expect(await db().bulkRun.count()).toBe(0);
  });

  test.each([
    [undefined, 2, 0],
    ["import", 0, 2],
    ["ignore", 0, 0],
  ])(
    "with the setting %s, a restarted tunnel and a list with no URLs",
    async (uncertainJobs, asked, imported) => {
      const { sim, source } = await behindTunnel(provider, { uncertainJobs });
      const old = "https://old.example.test";
      sim.createJob({ ...ended(4), webhookUrl: `${old}/api/webhooks/${source.slug}?token=private` });
      await checkNow(source);
      sim.jobs.clear();
      sim.showsWebhookUrls = false;
      sim.createJob(ended(3));
      await checkNow(source);

      const { data } = await listMissedJobs(source, { limit: 10 });
      expect(data.map((job) => job.webhookOrigin)).toEqual([null, old].slice(0, asked));
      expect(await jobIdsOf(source)).toHaveLength(imported);
    },
  );

  test("a job that runs for days is read by itself, while checks read only the newest page", async () => {
    const { sim, source } = await behindTunnel(provider);
    const slow = sim.createJob({ createdAt: minutesAgo(50) });
    for (let count = 0; count < 250; count++)
      sim.createJob({ ...ended(20), webhookUrl: `${TUNNEL}/api/webhooks/another` });
    await checkNow(source);
    sim.calls.length = 0;
    await checkNow(source);
    expect(sim.calls).toHaveLength(1);

    slow.createdAt = minutesAgo(10_000);
    await revisitNow(source);
    sim.end(slow, "completed", minutesAgo(3));
    sim.fail(500, { times: 1 });
    await revisitNow(source);
    expect(sim.calls).toHaveLength(3);
    expect(await jobIdsOf(source)).toEqual([]);
    await db().unfinishedJob.updateMany({ where: { jobId: slow.id }, data: { dueAt: new Date(0) } });
    expect(await revisitingUnfinished.dueKeys?.()).toEqual([source.id]);
    await revisitNow(source);
    expect(await jobIdsOf(source)).toEqual([slow.id]);
    expect(await db().unfinishedJob.count({ where: { sourceId: source.id } })).toBe(0);
  });

  test("an erased or pruned job is not brought back", async () => {
    const { sim, source, arrive } = await behindTunnel(provider);
    const [erased, pruned] = [sim.createJob(ended(5)), sim.createJob(ended(5))];
    await Promise.all([erased, pruned].map(arrive));
    await eraseJob(source.slug, erased.id);
    await removeJobs(db(), [{ sourceId: source.id, jobId: pruned.id }]);
    await db().poll.deleteMany();
    await checkNow(source);
    expect(await jobIdsOf(source)).toEqual([erased.id]);
    expect(await db().poll.count()).toBe(0);
  });
});

test("a webhook that may be on its way is waited for, and a job that arrives or vanishes is let go", async () => {
  const { sim, source, arrive } = await behindTunnel();
  sim.showsWebhookUrls = false;
  const [late, lost, vanished] = [sim.createJob(ended(1)), sim.createJob(ended(1)), sim.createJob()];
  await checkNow(source);
  expect(await foundIds(source)).toEqual([]);

  await arrive(late);
  lost.finishedAt = minutesAgo(3);
  sim.jobs.delete(vanished.id);
  await revisitNow(source);
  expect(await foundIds(source)).toEqual([lost.id]);
  expect(sim.calls.filter(({ path }) => path.includes(late.id))).toEqual([]);
  expect(await db().unfinishedJob.count({ where: { sourceId: source.id } })).toBe(0);
});

test("unfinished jobs are left alone while the rate limit has no room for them", async () => {
  const { sim, source } = await behindTunnel();
  const where = { sourceId: source.id };
  for (let count = 0; count < 5; count++) sim.createJob();
  await checkNow(source);
  await db().apiBudget.updateMany({ where, data: { spentUntil: minutesAgo(-5) } });
  await revisitNow(source);
  expect(await db().unfinishedJob.count({ where: { ...where, dueAt: new Date(0) } })).toBe(5);
});

test("the work on a source ends if it is deleted while an unfinished job is being read", async () => {
  const { sim, source } = await behindTunnel();
  sim.createJob();
  await checkNow(source);
  const list = source.provider.api!.list!;
  const entry = vi.spyOn(list, "entry").mockImplementationOnce(async (...call) => {
    await deleteSource(source.slug);
    return list.entry(...call);
  });
  await revisitNow(source);
  expect(entry).toHaveBeenCalled();
  entry.mockRestore();
  expect(await db().unfinishedJob.count({ where: { sourceId: source.id } })).toBe(0);
});

test("an expected job that the list shows as finished does not wait for its deadline", async () => {
  const { sim, source } = await behindTunnel("sume", {
    overdueAfterSeconds: 86_400,
    uncertainJobs: "ignore",
  });
  sim.showsWebhookUrls = false;
  await expectJobs([{ source, jobId: sim.createJob(ended(5)).id }]);
  await checkNow(source);
  expect(await db().poll.count({ where: { dueAt: { lte: new Date() } } })).toBe(1);
});

test("a failing check shows on the Overview, and resumes from its page, also with a new key", async () => {
  const { sim, source } = await behindTunnel();
  const shown = async () => (await concerns()).filter(({ id }) => id === `missed_search:${source.id}`);
  await checkNow(source);
  await db().listCheck.update({ where: { sourceId: source.id }, data: { checkedAt: minutesAgo(10) } });
  for (let count = 0; count < 150; count++) sim.createJob(ended(9));
  sim.fail(503, { path: /starting_after/ });
  await checkNow(source);
  expect(await shown()).toEqual([]);
  for (let count = 0; count < 12; count++) await checkNow(source);
  expect(await shown()).toMatchObject([{ detail: expect.stringContaining("503") }]);
  expect(await jobIdsOf(source)).toHaveLength(100);

  sim.mend();
  sim.calls.length = 0;
  sim.apiKey = "sume_live_rotated";
  await updateSource(source.slug, { apiKey: sim.apiKey });
  await checkingLists.run(claimOn(source.id));
  expect(sim.calls).toHaveLength(1);
  expect(await jobIdsOf(source)).toHaveLength(150);
  expect(await shown()).toEqual([]);
});

test("a cursor that is refused starts the check over, and a rate limit is waited out", async () => {
  const { sim, source } = await behindTunnel();
  for (let count = 0; count < 150; count++) sim.createJob(ended(9));
  sim.fail(400, { times: 1, path: /starting_after/ });
  await checkNow(source);
  sim.fail(429, { times: 1, retryAfterSeconds: 60 });
  await checkNow(source);
  await db().listCheck.update({ where: { sourceId: source.id }, data: { dueAt: new Date(0) } });
  await checkingLists.run(claimOn(source.id));
  expect(sim.calls.map(({ path }) => path.includes("starting_after"))).toEqual([false, true, false]);
  await checkNow(source);
  expect(await jobIdsOf(source)).toHaveLength(150);
});

test("checks start when the key is entered, outlast a restart, and start afresh after a time with no key", async () => {
  const { sim, source } = await behindTunnel();
  const checkOf = async () => (await sourceView(source)).listCheck;
  const before = await checkOf();
  await prepareSources();
  expect(await checkOf()).toEqual(before);

  await updateSource(source.slug, { apiKey: null });
  expect(await checkOf()).toBeNull();
  expect(await checkingLists.dueKeys?.()).not.toContain(source.id);
  sim.createJob(ended(3));
  await updateSource(source.slug, { apiKey: sim.apiKey });
  await checkNow(source);
  expect(await checkOf()).toMatchObject({ checkedAt: expect.any(String), stalled: false });
  expect(await jobIdsOf(source)).toEqual([]);
});

test("a dismissed job stays dismissed, and finds are forgotten after 30 days", async () => {
  const { sim, source } = await behindTunnel();
  sim.showsWebhookUrls = false;
  sim.createJob(ended(3));
  await checkNow(source);
  await dismissMissedJobs(source, { all: true });
  const waiting = sim.createJob(ended(3));
  await checkNow(source);
  await forgetSettledFinds();
  expect(await foundIds(source)).toEqual([waiting.id]);
  sim.jobs.delete(waiting.id);
  await checkNow(await updateSource(source.slug, { uncertainJobs: "import" }));
  expect(await jobIdsOf(source)).toEqual([]);

  const where = { sourceId: source.id };
  await db().missedJob.updateMany({ where, data: { foundAt: minutesAgo(31 * 24 * 60) } });
  await forgetSettledFinds();
  expect(await db().missedJob.count({ where })).toBe(0);
});

describe("two sources with keys to one account", () => {
  async function pair(uncertainJobs: "ask" | "import") {
    const { sim, source, arrive } = await behindTunnel("replicate", { uncertainJobs });
    const twin = await createSource({ slug: `${source.slug}-twin`, ...sim.sourceInput(), uncertainJobs });
    await keyEntered(twin, minutesAgo(60));
    sim.showsWebhookUrls = false;
    await arrive(sim.createJob(ended(5)));
    const lost = sim.createJob(ended(5));
    await Promise.all([checkNow(source), checkNow(twin)]);
    return { source, twin, lost };
  }

  test("do not both import a job", async () => {
    const { twin, lost } = await pair("import");
    expect(await db().job.count({ where: { jobId: lost.id } })).toBe(1);
    expect((await jobIdsOf(twin)).filter((id) => id !== lost.id)).toEqual([]);
  });

  test("both ask, until one has the job", async () => {
    const { source, twin, lost } = await pair("ask");
    expect([await foundIds(source), await foundIds(twin)]).toEqual([[lost.id], [lost.id]]);
    expect(await importMissedJobs(source, { all: true })).toBe(1);
    expect(await importMissedJobs(twin, { all: true })).toBe(0);
  });
});

test("an instance that has lost the check to another saves nothing", async () => {
  const { sim, source } = await behindTunnel();
  sim.createJob(ended(5));
  await expect(
    checkNow(
      source,
      claimOn(source.id, () => false),
    ),
  ).rejects.toThrow("taken over");
  expect(await jobIdsOf(source)).toEqual([]);
  await checkNow(source);
  await pollLater(source);
  expect(await outcomeChanges(source)).toBe(1);
});
