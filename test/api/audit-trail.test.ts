import { afterAll, beforeAll, expect, test } from "vitest";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { addMember } from "../support/sign-in";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";

const MARKER = "marker-7f3a";

let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: SUME_SECRET } });
});
afterAll(() => landfall.stop());

const trail = async () => (await landfall.api("GET", "/audit?limit=200")).body.data;

/** The reply, and the entry that the request left, if any. */
async function send(method: string, path: string, body?: unknown) {
  const before = (await trail()).length;
  const reply = await landfall.api(method, path, body);
  const after = await trail();
  return { ...reply, entry: after.length > before ? after[0] : null };
}

const addDestination = async (name: string) =>
  (
    await landfall.api("POST", "/destinations", {
      name,
      url: `${landfall.url}/app?key=${MARKER}`,
      sources: ["openrouter"],
    })
  ).body.id;

test("a request that is repeated is recorded once", async () => {
  const token = (await landfall.api("POST", "/tokens", { name: "old", scopes: ["read"] })).body;
  const member = await addMember(landfall, "promoted@example.test", "viewer");
  const destination = await addDestination("repeated");
  await landfall.api("POST", "/sources", { slug: "studio", provider: "sume" });
  await sendWebhook(landfall.url, "job_erased");
  await landfall.api("POST", "/jobs", { source: "sume", jobId: "job_given_up" });

  for (const [method, path, body] of [
    ["DELETE", `/tokens/${token.id}`],
    ["PATCH", `/members/${member.id}`, { role: "admin" }],
    ["PATCH", "/sources/studio", { overdueAfterSeconds: 77 }],
    ["PATCH", "/sources/studio", { apiKey: MARKER }],
    ["POST", "/sources/studio/secrets", { secret: `${MARKER}-signing-secret` }],
    ["PATCH", "/retention", { bodyDays: 400 }],
    ["PATCH", `/destinations/${destination}`, { paused: true }],
    ["PATCH", `/destinations/${destination}`, { url: `${landfall.url}/app?key=${MARKER}-2` }],
    ["POST", "/jobs/sume/job_erased/erase"],
    ["DELETE", "/jobs/sume/job_given_up/poll"],
  ] as [string, string, object?][]) {
    const [first, second] = [await send(method, path, body), await send(method, path, body)];
    expect
      .soft([first.status, Boolean(first.entry), second.entry], `${method} ${path}`)
      .toEqual([200, true, null]);
  }
});

test("a request that finds nothing to do is not recorded", async () => {
  const destination = await addDestination("idle");
  await sendWebhook(landfall.url, "job_without_files");
  const run = (await landfall.api("POST", "/deliveries/recovery", {})).body;
  await expect
    .poll(async () => (await landfall.api("GET", `/bulk/${run.id}`)).body.state, { timeout: 20_000 })
    .not.toBe("running");

  for (const [method, path, body] of [
    ["PATCH", "/sources/sume", {}],
    ["PATCH", "/retention", {}],
    ["PATCH", `/destinations/${destination}`, {}],
    ["POST", `/bulk/${run.id}/cancel`],
    ["POST", "/jobs/sume/job_without_files/files/replace-links"],
    ["POST", "/sources/sume/missed-jobs/import", { all: true }],
    ["POST", "/sources/sume/missed-jobs/dismiss", { all: true }],
    ["DELETE", "/sources/sume/missed-searches"],
  ] as [string, string, object?][]) {
    expect.soft((await send(method, path, body)).entry, `${method} ${path}`).toBeNull();
  }
});

test.each(["redeliver", "poll"])("a refused %s is recorded if it created the job", async (action) => {
  const path = `/jobs/sume/job_to_${action}/${action}`;
  expect(await send("POST", path)).toMatchObject({
    status: 409,
    entry: { action: `job.${action}`, target: `sume/job_to_${action}`, error: "no_api_key", confirmed: true },
  });
  expect(await send("POST", path)).toMatchObject({ status: 409, entry: null });
});

test("an entry has its target's name, and the old and new values of what changed", async () => {
  const id = await addDestination("Production");
  const channel = (
    await landfall.api("POST", "/alert-channels", { name: "Pager", url: `${landfall.url}/${MARKER}` })
  ).body;
  await landfall.api("POST", "/sources", { slug: "lab", provider: "replicate" });
  await landfall.api("PATCH", "/retention", { jobDays: 500 });

  const paused = await send("PATCH", `/destinations/${id}`, { name: "Production", paused: true });
  expect.soft(paused.entry).toMatchObject({
    targetName: "Production",
    changes: [{ field: "paused", from: false, to: true }],
  });
  expect.soft((await send("DELETE", `/destinations/${id}`)).entry.targetName).toBe("Production");
  expect.soft((await send("DELETE", `/alert-channels/${channel.id}`)).entry.targetName).toBe("Pager");
  expect
    .soft((await send("PATCH", "/retention", { jobDays: null })).entry.changes)
    .toEqual([{ field: "jobDays", secret: false, from: 500, to: null }]);
  expect(
    (await send("PATCH", "/sources/lab", { expiredAs: "canceled", apiKey: MARKER })).entry.changes,
  ).toEqual([
    { field: "apiKey", secret: true },
    { field: "expiredAs", secret: false, from: "failed", to: "canceled" },
  ]);
  const { data } = (await landfall.api("GET", `/audit?action=destination&target=${id}`)).body;
  expect(data.map(({ action }: any) => action.split(".")[1])).toEqual(["delete", "update", "create"]);
});

test("a URL's hidden part is recorded as changed only when it has changed", async () => {
  const id = await addDestination("moved");
  const changedBy = async (url: string) =>
    (await send("PATCH", `/destinations/${id}`, { url })).entry.changes.map(({ field }: any) => field);
  expect(await changedBy(`${landfall.url}/elsewhere?***`)).toEqual(["url"]);
  expect(await changedBy(`${landfall.url}/elsewhere?key=another`)).toEqual(["hiddenPartOfUrl"]);
});

test("a bulk run's entry says which action it was, and for how many", async () => {
  const jobs = [{ source: "sume", jobId: "job_in_bulk" }];
  expect((await send("POST", "/jobs/bulk", { action: "poll", jobs })).entry).toMatchObject({
    targetName: "Poll jobs",
    effects: expect.arrayContaining(["Started a bulk run of 1"]),
  });
});

test("no entry holds a secret, a job's content or a filter's values", async () => {
  await landfall.api("POST", "/sources", {
    slug: "filtered-by",
    provider: "sume",
    secrets: [`${MARKER}-secret`],
  });
  await sendWebhook(landfall.url, "job_filtered");
  await landfall.api("POST", "/jobs/sume/job_hinted/poll", { model: MARKER });
  await landfall.api("POST", "/jobs/bulk", { action: "resend", filter: { q: MARKER } });
  const { body: run } = await landfall.api("POST", "/deliveries/recovery", { source: "filtered-by" });
  await landfall.api("POST", `/bulk/${run.id}/cancel`);

  const rows = await query(landfall.databaseUrl, "SELECT action, entry::text FROM audit_entries AS entry");
  const holding = (text: string) =>
    rows.filter(({ entry }) => entry.includes(text)).map(({ action }) => action);
  expect(holding(MARKER)).toEqual([]);
  expect(holding("filtered-by")).toEqual(["source.create"]);
});
