// Runs inside a checkout of the release whose data it records: see README.md in this folder.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { privateDatabaseUrl } from "@/lib/runtime/postgres/cluster";
import { findPrograms } from "@/lib/runtime/postgres/programs";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { runCommand } from "../support/command";
import { launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { addMember, signIn } from "../support/sign-in";
import { until } from "../support/waiting";

const output = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), "landfall-fixture-"));
chmodSync(scratch, 0o755);
const dataDir = join(scratch, "data");
const sql = (text) => query(privateDatabaseUrl(dataDir), text);
const holds = (rows) => until(async () => (await sql(`SELECT FROM ${rows} LIMIT 1`)).length, 60_000);
const { binDir } = findPrograms();
const admin = { email: "owner@example.test", password: "the owner's own password" };

const app = await SimulatedApp.start();
app.answer = ({ path }) => (path.startsWith("/shop") ? {} : { status: 503, body: "Down for repairs" });
const hosts = { "app.invalid": Number(new URL(app.url).port) };
const simulators = {};
for (const slug of ["sume", "openrouter", "replicate", "fal", "openai", "standard"]) {
  simulators[slug] = await Simulator.start(slug, { webhookUrl: `http://landfall.invalid/${slug}` });
  hosts[`${slug}.invalid`] = Number(new URL(simulators[slug].url).port);
  Object.defineProperty(simulators[slug], "url", { value: `http://${slug}.invalid` });
}
const { sume, openrouter, replicate, openai } = simulators;

let offsetSeconds, env, landfall;
const now = () => new Date(Date.now() + offsetSeconds * 1000);

/** Postgres is given no environment, so it gets its clock from a script in its place. */
function setClock(time) {
  offsetSeconds = Math.round((Date.parse(time) - Date.now()) / 1000);
  const clock = {
    LD_PRELOAD: "/usr/$LIB/faketime/libfaketimeMT.so.1",
    FAKETIME: String(offsetSeconds),
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  };
  const assignments = Object.entries(clock).map(([name, value]) => `${name}='${value}'`);
  for (const program of ["postgres", "initdb"]) {
    const script = `#!/bin/sh\n${assignments.join(" ")} exec ${binDir}/${program} "$@"\n`;
    writeFileSync(join(scratch, program), script, { mode: 0o755 });
  }
  env = {
    ...clock,
    LANDFALL_POSTGRES_BIN: scratch,
    LANDFALL_DATA_DIR: dataDir,
    LANDFALL_ADMIN_EMAIL: admin.email,
    LANDFALL_ADMIN_PASSWORD: admin.password,
    OPENROUTER_WEBHOOK_SECRET: openrouter.secret,
    NODE_OPTIONS: `--import=${import.meta.resolve("./stand-in-hosts.mjs")}`,
    STAND_IN_HOSTS: JSON.stringify(hosts),
  };
}

async function start(role) {
  landfall = await launchLandfall({ env: { ...env, LANDFALL_ROLE: role } });
}

async function command(...args) {
  const { code, output } = await runCommand(args, { env });
  assert.equal(code, 0, output);
}

async function api(method, path, body) {
  const reply = await landfall.api(method, path, body);
  assert(reply.status < 300, `${method} ${path}: ${JSON.stringify(reply.body)}`);
  return reply.body;
}

const create = (slug, fields) =>
  simulators[slug].createJob({ createdAt: now(), finishedAt: fields.ending ? now() : null, ...fields });
const post = (slug, request) => simulators.sume.send(request, `${landfall.url}/api/webhooks/${slug}`);
const deliver = (slug, job, options) => post(slug, simulators[slug].webhook(job, { at: now(), ...options }));

async function finish(slug, fields = {}) {
  const job = create(slug, { ending: "completed", ...fields });
  assert.equal((await deliver(slug, job)).json.verdict, "accepted");
  return job;
}

const addDestination = (name, fields) =>
  api("POST", "/destinations", { name, url: `http://app.invalid/${name}`, ...fields });

// Long enough ago for a retention age that spares the rest for decades, and for its forwards to die.
setClock("1971-01-01T12:00:00Z");
await start("all");
await api("PATCH", "/sources/sume", { secrets: [sume.secret] });
const archive = await addDestination("archive", { sources: ["sume"], outcomes: ["failed"] });
const legacy = await addDestination("legacy", { sources: ["sume"], concurrency: 2 });
await finish("sume", { id: "job_ancient", ending: "failed" });
await holds("forwards HAVING count(*) FILTER (WHERE state = 'retrying') = 2");
await landfall.stop();
await command("backup", join(scratch, "early.backup"));
await command("restore", "--force", join(scratch, "early.backup"));

// The history, with the worker running.
setClock("2024-03-01T12:00:00Z");
await start("web");
await api("POST", "/alert-channels", { name: "On call", url: "http://app.invalid/alerts?key=channel-key" });
await landfall.stop();
await start("all");
await holds("forwards HAVING count(*) FILTER (WHERE state = 'dead') = 2");
await api("PATCH", `/destinations/${legacy.id}`, { paused: true });
await api("PATCH", "/retention", { bodyDays: 18_000, jobDays: 18_250 });
const shop = await addDestination("shop", {
  url: "http://clerk:shop-password@app.invalid/shop?key=shop-key",
});
const rotated = await api("POST", `/destinations/${shop.id}/rotate`, {});
const feedCursor = (await api("GET", "/outcomes")).nextCursor;

for (const [slug, simulator] of Object.entries(simulators)) {
  const { secrets, ...input } = simulator.sourceInput();
  const fields = slug === "openrouter" ? input : { ...input, secrets };
  if (["sume", "openrouter"].includes(slug)) await api("PATCH", `/sources/${slug}`, fields);
  else await api("POST", "/sources", { slug, ...fields });
  await finish(slug, { prompt: "Zoë's \\ kite 🪁" });
  await finish(slug, { ending: "failed" });
}
const retiredSecret = sume.newSecret();
await api("PATCH", "/sources/sume", { secrets: [sume.secret, retiredSecret] });
await api("PATCH", "/sources/sume", { secrets: [sume.secret] });

const ordered = create("sume", { id: "job_ordered", ending: "completed" });
await api("POST", "/jobs", { source: "sume", jobId: ordered.id, metadata: { order: 7, customer: "Zoë" } });
await deliver("sume", ordered, { secret: retiredSecret });
await deliver("sume", ordered);
await deliver("sume", ordered);
sume.dropsRedeliveries = true;
await api("POST", "/jobs/sume/job_ordered/redeliver");
const polled = create("replicate", { ending: "completed" });
await api("POST", `/jobs/replicate/${polled.id}/poll`);
await finish("sume", { id: "job_erasing", ending: "failed", error: "Words to be erased" });
await api("POST", "/sources/sume/test");

const forged = sume.webhook(create("sume", { id: "job_forged", ending: "completed", webhookUrl: null }), {
  at: now(),
  secret: sume.newSecret(),
});
await post("sume", forged);
await post("sumee", forged);
await post("sume", { headers: {}, body: Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)) });
await post("openai", openai.sign("ping", { at: now() }));
replicate.secret = replicate.newSecret();
const recoverable = create("replicate", { ending: "completed" });
await deliver("replicate", recoverable);
await api("POST", "/sources/replicate/secrets", { secret: replicate.secret });

// A search that has read its first page, and a bulk run that has chosen its jobs.
create("sume", { id: "job_missed_later", ending: "completed" });
for (let count = 0; count < 100; count++) create("sume", { webhookUrl: null });
create("sume", { id: "job_missed", ending: "completed" });
await holds("retention_holds");
await holds("alert_messages WHERE attempts > 0");
await holds("destinations WHERE name = 'shop' AND last_delivered_at IS NOT NULL");
sume.fail(503, { path: /starting_after/ });
await api("POST", "/sources/sume/missed-searches", { from: "2024-03-01T00:00:00Z" });
await holds("missed_searches WHERE state = 'running' AND cursor IS NOT NULL AND failures > 0");
replicate.fail(429, { retryAfterSeconds: 60 });
const asked = create("replicate", { ending: "completed" });
await api("POST", "/jobs/bulk", { action: "poll", jobs: [{ source: "replicate", jobId: asked.id }] });
await holds("bulk_runs WHERE cursor IS NOT NULL");
await landfall.stop();

// With no worker, all that follows is left waiting.
await start("web");
await finish("sume", { id: "job_unsent" });
await api("POST", "/jobs/sume/job_erasing/erase");
const overdue = create("sume", { id: "job_overdue", ending: "completed", webhookUrl: null });
await api("POST", "/jobs", { source: "sume", jobId: overdue.id });
await api("POST", "/jobs/bulk", { action: "resend", filter: { source: "openai" } });
await api("POST", `/destinations/${archive.id}/resend-dead`);
await api("POST", "/deliveries/recovery", { source: "replicate" });

const viewer = await addMember(landfall, "viewer@example.test", "viewer");
const invitation = await api("POST", "/invitations", { email: "invited@example.test", role: "admin" });
const reader = await api("POST", "/tokens", { name: "Reader", scopes: ["read"] });
const revoked = await api("POST", "/tokens", { name: "Revoked", scopes: ["admin"] });
await api("DELETE", `/tokens/${revoked.id}`);
await signIn(landfall.url, { email: "stranger@example.test", password: "not anyone's password" });

// The only writes that are not the release's own: these would otherwise have run out by the day of the test.
await sql(`UPDATE sessions SET expires_at = '2100-01-01Z'; UPDATE access_links SET expires_at = '2100-01-01Z';
  UPDATE destinations SET previous_secret_until = '2100-01-01Z' WHERE previous_secret_until IS NOT NULL`);

const replies = {};
const record = async (path) => (replies[path] = await api("GET", path));
for (const { source, jobId } of (await record("/jobs?limit=200")).data) {
  await record(`/jobs/${source}/${encodeURIComponent(jobId)}`);
}
const bodies = {};
for (const { id } of (await record("/deliveries?limit=200")).data) {
  const headers = { authorization: `Bearer ${landfall.token}` };
  const response = await fetch(`${landfall.url}/api/v1/deliveries/${id}/body`, { headers });
  if (response.ok) bodies[id] = Buffer.from(await response.arrayBuffer()).toString("base64");
}
for (const { id } of (await record("/destinations")).data) await record(`/destinations/${id}/forwards`);
for (const path of [
  ...["/sources", "/members", "/invitations", "/tokens", "/audit?limit=200", "/retention", "/bulk"],
  ...[
    "/alerts",
    "/alert-channels",
    "/overview",
    "/sources/sume/missed-jobs",
    "/sources/sume/missed-searches",
  ],
  ...["/jobs/sume/job_ordered/redeliveries", "/jobs/sume/job_erasing/erase", "/jobs?q=zo%C3%AB"],
]) {
  await record(path);
}
const feed = (await api("GET", `/outcomes?limit=200&cursor=${feedCursor}`)).data;

const known = {
  admin,
  viewer: { email: viewer.email, password: viewer.password, cookie: viewer.headers.cookie },
  invitationToken: new URL(invitation.url).searchParams.get("token"),
  tokens: { reader: reader.token, revoked: revoked.token },
  providers: Object.fromEntries(
    Object.entries(simulators).map(([slug, { secret, apiKey, userId }]) => [
      slug,
      { secret, apiKey, userId },
    ]),
  ),
  retiredSecret,
  searchCursor: (await sql("SELECT cursor FROM missed_searches"))[0].cursor,
  destinationSecrets: { shop: [rotated.secret, shop.secret], archive: [archive.secret] },
  jobIds: { asked: asked.id, recoverable: recoverable.id },
  feed: { cursor: feedCursor, webhookIds: feed.map(({ webhookId }) => webhookId) },
};

mkdirSync(output, { recursive: true });
const dump = execFileSync(join(binDir, "pg_dump"), ["--inserts", privateDatabaseUrl(dataDir)]);
// Commands for psql, which the test does without.
writeFileSync(join(output, "database.sql.gz"), gzipSync(String(dump).replace(/^\\(un)?restrict .*$/gm, "")));
copyFileSync(join(dataDir, "secret-key"), join(output, "secret-key"));
await command("backup", "--force", join(output, "backup.gz"));
writeFileSync(join(output, "known.json"), `${JSON.stringify(known, null, 2)}\n`);
writeFileSync(join(output, "replies.json.gz"), gzipSync(JSON.stringify({ replies, bodies })));
await landfall.stop();
rmSync(scratch, { recursive: true });
process.exit();
