import { execFile, execFileSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { replayCommand, sentAsCurl } from "@/components/forwards/commands";
import { type AuditNotes, takingNotes } from "@/lib/auth/audit-notes";
import { replaceLinks } from "@/lib/copying/actions";
import { db } from "@/lib/db/client";
import { destinationView } from "@/lib/forwarding/destination-view";
import {
  requireDestination,
  rotateSecret,
  testDestination,
  updateDestination,
} from "@/lib/forwarding/destinations";
import { enteredHeaders } from "@/lib/forwarding/extra-headers";
import { resendJob } from "@/lib/forwarding/resend";
import { sentRequest } from "@/lib/forwarding/sent-request";
import { receive } from "@/lib/ingest/receive";
import { providers } from "@/lib/providers/registry";
import { eraseJob, finishErasures } from "@/lib/retention/erase";
import { setAges } from "@/lib/retention/policy";
import { pruneToEnd } from "@/lib/retention/prune";
import { deliver, sumeJob, video } from "../ingest/support";
import { daysAgo, tablesHolding } from "../retention/support";
import { until } from "../support/waiting";
import { afterAttempts, finishJobs, forwardsIn, makeDue, useForwarding } from "./support";

// Nothing copies here: the store only gives outputs their links.
const { addApp } = useForwarding({ LANDFALL_FILES: join(tmpdir(), "landfall-never-written") });
type App = Awaited<ReturnType<typeof addApp>>;

async function sent({ id }: App, jobId: string, attempt?: number) {
  const forward = await db().forward.findFirstOrThrow({
    where: { destinationId: id, jobId },
    orderBy: { id: "asc" },
  });
  return sentRequest(id, String(forward.id), attempt);
}

async function expectAsReceived(app: App, jobId: string) {
  const received = app.received.filter(({ json }) => json.data.jobId === jobId);
  expect(received).not.toEqual([]);
  for (const [index, { body, headers }] of received.entries()) {
    const { connection: _, ...expected } = headers;
    const shown = await sent(app, jobId, index + 1);
    expect([shown.body, shown.headers]).toEqual([body, expected]);
  }
}

const change = (jobId: string, data: object) => db().job.updateMany({ where: { jobId }, data });
const setReceipt = (jobId: string, text: string) =>
  db().event.updateMany({ where: { jobId }, data: { pollBody: Buffer.from(text) } });

test("each attempt is shown as it arrived, whatever has changed since, and a repeated body is stored once", async () => {
  const app = await addApp();
  app.answer = { status: 500 };
  const text = JSON.stringify({ ...sumeJob("changing"), note: "é😀", padding: "x".repeat(40_000) }, null, 1);
  const body = Buffer.from(`\uFEFF${text}\r\n`);
  await receive("sume", providers.sume.sign!(body, "sume-secret", new Date()), body);
  const between = [
    async () => {},
    () => rotateSecret(app.id, 1),
    () => change("changing", { prompt: 'Two\nlines, "quoted" \\ 😀', metadata: { "a\nb": "c\nd" } }),
    () => setReceipt("changing", '{"receipt": "first"}'),
    () => setReceipt("changing", '{"receipt": "second"}'),
  ];
  for (const [index, step] of between.entries()) {
    await afterAttempts(app.id, "changing", index + 1);
    await step();
    await makeDue(app.id);
  }
  const { attemptLog } = await afterAttempts(app.id, "changing", 6);
  await expectAsReceived(app, "changing");
  expect(attemptLog.flatMap(({ number, head }) => (head ? number : [])).sort()).toEqual([1, 4, 5, 6]);
  expect(await tablesHolding("x".repeat(100))).not.toContain("forward_attempts");
  expect(await sent(app, "changing", 1)).toMatchObject({ jobChanged: true });
  expect(await sent(app, "changing")).toMatchObject({ attempt: 6, jobChanged: false });
  await expect(sent(app, "changing", 7)).rejects.toThrow("no attempt 7");

  await eraseJob("sume", "changing");
  app.answer = {};
  await makeDue(app.id);
  await afterAttempts(app.id, "changing", 7);
  await finishErasures();
  expect(await sent(app, "changing", 1)).toMatchObject({ body: null, unavailable: "erased" });
  for (const words of ['"receipt"', "quoted"]) expect(await tablesHolding(words)).toEqual([]);
});

test("in a batch each attempt gets its own body, also beside one that stores none", async () => {
  const app = await addApp({ paused: true });
  await finishJobs("batch", 12);
  await eraseJob("sume", "batch-5");
  expect(await sent(app, "batch-0")).toMatchObject({ attempt: null, unavailable: "not_attempted" });
  await updateDestination(app.id, { paused: false });
  await until(async () => (await forwardsIn(app.id, "delivered")) === 12);
  for (const index of [0, 4, 6, 11]) await expectAsReceived(app, `batch-${index}`);
  expect((await afterAttempts(app.id, "batch-5", 1)).attemptLog).toMatchObject([{ head: null }]);

  await db().forwardAttempt.updateMany({ where: { destinationId: app.id }, data: { url: null } });
  expect(await sent(app, "batch-0")).toMatchObject({ attempt: 1, body: null, unavailable: "not_recorded" });
});

test("a link that has been replaced is pointed out", async () => {
  const app = await addApp();
  const links = { unsigned_urls: ["https://example.test/a.mp4"] };
  await deliver("openrouter", video("leaked", "completed", "2027-01-02T08:00:00Z", links));
  await afterAttempts(app.id, "leaked", 1);
  expect(await sent(app, "leaked")).toMatchObject({ endedLinks: 0, jobChanged: false });
  await replaceLinks("openrouter", "leaked");
  expect(await sent(app, "leaked")).toMatchObject({ endedLinks: 1, body: app.received[0].body });
});

test("a body goes at its own age, and sooner with its prompt or the provider's body", async () => {
  const app = await addApp();
  await finishJobs("aging", 4);
  await until(async () => (await forwardsIn(app.id, "delivered")) === 4);
  await db().forwardAttempt.updateMany({
    where: { forward: { jobId: "aging-0" } },
    data: { at: daysAgo(8) },
  });
  await change("aging-1", { prompt: "a fading kite", createdAt: daysAgo(8), updatedAt: daysAgo(8) });
  await resendJob("sume", "aging-1");
  await afterAttempts(app.id, "aging-1", 2);
  await expectAsReceived(app, "aging-1");
  await db().delivery.updateMany({ where: { jobId: "aging-2" }, data: { body: null } });

  await setAges({ bodyDays: 7 });
  await pruneToEnd();
  const left = await Promise.all([0, 1, 2, 3].map((index) => sent(app, `aging-${index}`)));
  expect(left.map(({ unavailable }) => unavailable)).toEqual(["pruned", "pruned", "pruned", null]);
  expect(await tablesHolding("fading kite")).toEqual([]);
});

test("the copied curl command sends the same request, without what is hidden", async () => {
  const withSecrets = (url: string) => `${url.replace("//", "//app:passw0rd@")}?token=t0ps3cret`;
  const app = await addApp({ headers: { "X-Key": "k3y-of-the-proxy" } }, withSecrets);
  await deliver("sume", { ...sumeJob("copied"), note: "it's $(echo) `é`" });
  await afterAttempts(app.id, "copied", 1);
  const shown = await sent(app, "copied");
  expect(shown.headers).toMatchObject({ authorization: "***", "X-Key": "***" });
  expect(JSON.stringify(shown)).not.toMatch(/passw0rd|t0ps3cret|k3y-of|Basic/);

  const command = sentAsCurl({ url: shown.url!, headers: shown.headers!, body: shown.body! });
  await promisify(execFile)("sh", ["-c", command], { env: { ...process.env, no_proxy: "*" } });
  expect(app.received[1]).toMatchObject({
    verified: true,
    body: app.received[0].body,
    path: "/webhooks/landfall",
  });
  expect(app.received[1].headers).not.toHaveProperty("x-key");
});

test("a shell reads any job's id in the replay command as one word, and never as an option", () => {
  const anyId = fc.string({ unit: "binary", minLength: 1 }).filter((id) => !id.includes("\0"));
  const ids = [
    "job_1",
    "-rf",
    "--from",
    "a b'c\"$(d)`e`!",
    "~",
    "end\n",
    ...fc.sample(anyId, { seed: 1, numRuns: 8 }),
  ];
  const options = ["--from", "http://[::1]:3000", "--forward-to", "http://localhost/?a&b"];
  for (const jobId of ids) {
    const command = replayCommand({ source: "sume", jobId }, options[1], options[3]);
    const words = execFileSync("sh", ["-c", `landfall() { printf '%s\\0' "$@"; }\n${command}`]).toString();
    expect(words.split("\0").slice(1, -1)).toEqual(
      jobId.startsWith("-") ? [...options, "--", "sume", jobId] : ["sume", jobId, ...options],
    );
  }
});

const URL_OF_APP = new URL("https://app.example.test/");

test.each([
  "X-Id: one\nX-Key: a:b c",
  "\uFEFF\r\n  X-Id :one\u00A0\r\n\r\n\tX-Key:\ta:b c \r\n",
  `-H "X-Id: one" \\\n  --header 'X-Key: a:b c'`,
  { " X-Id": "one\n", "X-Key": " a:b c" },
])("extra headers are read from %j", (entered) => {
  expect(enteredHeaders(entered, URL_OF_APP)).toEqual({ "X-Id": "one", "X-Key": "a:b c" });
});

test.each([
  ["X-Id: 1\ns3cret", /line 2 has no colon/],
  ["Bearer s3cret: 1", /line 1 has no valid name/],
  ["Webhook-Signature: s3cret", /set by Landfall/],
  ["User-Agent: s3cret", /set by Landfall/],
  ["HOST: s3cret", /HTTP connection/],
  ["X-Id: s3cret\nx-id: 2", /given twice/],
  ["X-Id:", /no value/],
  ["X-Id: ***", /no saved value/],
  ["X-Id: s3cret ***", /whole value/],
  ["X-Id: “s3cret”", /printable ASCII/],
  [{ "X-Id": "s3cret\r\nHost: other" }, /on one line/],
  [`X-Id: ${"s3cret".repeat(1400)}`, /8 KiB/],
  [Array.from({ length: 21 }, (_, at) => `X-${at}: s3cret`).join("\n"), /20 at most/],
])("bad extra headers are refused without being quoted (%#)", (entered, cause) => {
  expect(() => enteredHeaders(entered, URL_OF_APP)).toThrow(cause);
  expect(() => enteredHeaders(entered, URL_OF_APP)).not.toThrow(/s3cret/);
});

test("extra headers are sent, and are in no table, view, reply or audit entry", async () => {
  const long = `s3cret${"0123456789".repeat(500)}`;
  const headers = {
    authorization: 'Bearer s3cret/"one"',
    cookie: "a=1; session=s3cret-two",
    "x-pin": "4711",
    "x-long": long,
  };
  const app = await addApp({ headers });
  app.answer = ({ headers: { authorization, "x-pin": pin } }) => ({
    status: 403,
    body: `${JSON.stringify({ authorization, "x-pin": pin })} ${encodeURIComponent(authorization.slice(7))} s3cret-two ${long} ${long}`,
  });
  expect((await testDestination(app.id)).reply).toBe('{"authorization":"***","x-pin":"***"} *** *** *** ***');
  await deliver("sume", sumeJob("guarded"));
  await afterAttempts(app.id, "guarded", 1);
  expect(app.received).toMatchObject([{ headers }, { headers }]);
  expect(await tablesHolding("s3cret")).toEqual([]);

  const view = await destinationView(await requireDestination(app.id));
  expect(Object.values(view.headers)).toEqual(Array(4).fill("***"));
  const notes: AuditNotes = { changes: [], effects: [] };
  for (const edit of [view.headers, "X-PIN: ***"])
    await takingNotes(notes, () => updateDestination(app.id, { headers: edit }));
  expect(notes.changes).toEqual([{ field: "headers", secret: true }]);
});

test("saved values follow the URL only within its origin, and never clash with its credentials", async () => {
  const [app, other] = [await addApp({ headers: "Authorization: Bearer first" }), await addApp()];
  const edit = (url: string, headers?: string) => updateDestination(app.id, { url, headers });
  await expect(edit(other.url)).rejects.toThrow(/sent only to/);
  await expect(edit(other.url, "Authorization: ***")).rejects.toThrow(/sent only to/);
  await expect(edit(app.url.replace("//", "//app:word@"))).rejects.toThrow(/clashes/);
  await edit(`${app.url}/moved`);
  await testDestination(app.id);
  await edit(other.url, "");
  await testDestination(app.id);
  expect([app, other].map(({ received }) => received[0].headers.authorization)).toEqual([
    "Bearer first",
    undefined,
  ]);
});

test("a redirect to a sign-in page says what to do, and does not repeat its link", async () => {
  const app = await addApp();
  const errorFor = async (status: number, location: string) => {
    app.answer = { status, headers: { location } };
    return (await testDestination(app.id)).error;
  };
  const signIn = "https://team.example.test/login?next=private";
  expect(await errorFor(302, signIn)).toMatch(
    /^Answered 302, pointing to https:\/\/team.example.test; .*add its token/,
  );
  expect(await errorFor(308, "/hooks/")).toBe(
    "Answered 308; redirects are not followed. Enter the final URL",
  );
  await updateDestination(app.id, { headers: "X-Key: wrong" });
  expect(await errorFor(302, "http://")).toMatch(/did not accept the extra headers/);
});
