import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { runCommand, spawnCommand } from "../support/command";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query, TEST_SECRET_KEY } from "../support/postgres";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";

const SOON = { timeout: 20_000 };
const folder = mkdtempSync(join(tmpdir(), "landfall-listen-"));
const secrets = { SUME_WEBHOOK_SECRET: SUME_SECRET, OPENROUTER_WEBHOOK_SECRET: "another-signing-secret" };

let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall({ env: secrets });
  const { token } = (await landfall.api("POST", "/tokens", { name: "laptop", scopes: ["read"] })).body;
  const apps = "HOST=https://app.example.test\nDATABASE_URL=mysql://me:a#b@db/app";
  writeFileSync(join(folder, ".env"), `${apps}\nLANDFALL_API_TOKEN=${token}\nLANDFALL_DATA_DIR=${folder}\n`);
});
afterAll(async () => {
  await landfall.stop();
  rmSync(folder, { recursive: true });
});

test("send takes the provider from the URL, and the secret from the environment", async () => {
  const args = [
    "send",
    `${landfall.url}/api/webhooks/openrouter/?order=7`,
    "--metadata",
    "customer=Zoë & co",
    "--outcome",
    "failed",
    "--job-id",
    "job_sent",
  ];
  expect(await runCommand(args, { env: secrets })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^200 /),
  });
  expect((await landfall.api("GET", "/jobs/openrouter/job_sent")).body).toMatchObject({
    outcome: "failed",
    metadata: { order: "7", customer: "Zoë & co" },
  });
});

test("send fails when the event is rejected, and a wrong command line exits with 2", async () => {
  const env = { PORT: new URL(landfall.url).port };
  const rejected = await runCommand(["send", "--secret", "not-the-secret"], { env });
  expect(rejected).toMatchObject({ code: 1, stdout: expect.stringMatching(/^401 .*signature_mismatch/) });
  expect((await runCommand(["send", "localhost:3000"])).code).toBe(2);
});

test("listen signs, waits for the app, and resumes with nothing missed or repeated", async () => {
  const app = await startApp();
  const listen = async () => {
    const env = { LANDFALL_API_TOKEN: landfall.token, LANDFALL_DATA_DIR: folder };
    const command = spawnCommand(["listen", "--from", landfall.url, "--forward-to", app.url], { env });
    onTestFinished(() => void command.child.kill());
    return { ...command, secret: (await command.printed(/whsec_\S+(?=\n)/))[0] };
  };
  const arrived = () => app.jobIds().filter((id) => id !== "job_sent");

  const first = await listen();
  app.secret = first.secret;
  await sendWebhook(landfall.url, "job_1");
  await expect.poll(arrived, SOON).toEqual(["job_1"]);

  app.answer = { status: 500 };
  await sendWebhook(landfall.url, "job_2");
  await first.printed(/answered 500/);
  first.child.kill("SIGINT");
  expect((await first.ended).code).toBe(0);

  await sendWebhook(landfall.url, "job_3");
  app.answer = { status: 200 };
  await listen();
  await expect.poll(arrived, SOON).toEqual(["job_1", "job_2", "job_3"]);
  expect(app.received.every(({ verified }) => verified)).toBe(true);
});

test("listen stops at a token that is refused", async () => {
  const args = ["listen", "--from", landfall.url, "--forward-to", landfall.url, "--token", "wrong"];
  const result = await runCommand(args, { env: { LANDFALL_DATA_DIR: folder } });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("refused the token") });
});

async function startApp() {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  return Object.assign(app, { jobIds: () => app.accepted.map(({ json }) => json.data.jobId) });
}

/** Runs a command as a developer does: with a read token and a pasted address, beside the app's own .env. */
function develop(name: string, args: string[], from = `${landfall.url}/jobs/?outcome=failed `) {
  const command = spawnCommand([name, "--from", from, ...args], { cwd: folder });
  onTestFinished(() => void command.child.kill());
  return command;
}

async function finish(jobId: string, metadata: object) {
  await landfall.api("POST", "/jobs", { source: "sume", jobId, metadata });
  await sendWebhook(landfall.url, jobId);
}

/** Stands in for a Landfall, with a reply for each request's query. */
async function startRemote(reply: (query: URLSearchParams) => object) {
  const server = await listenOnLoopback(async (request, response) => {
    response.end(JSON.stringify(reply(new URLSearchParams(request.url!.split("?")[1]))));
  });
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.port}`;
}

test("listen filters from a time in the past, shows a failure safely, and says what becomes of its place", async () => {
  const app = await startApp();
  for (const jobId of ["mine_1", "mine_2"]) await finish(jobId, { customer: "test" });
  await finish("theirs", { customer: "acme" });
  await finish("mine_3", { customer: "test" });
  const listen = (...args: string[]) => develop("listen", ["--forward-to", app.url, ...args]);
  const stopped = ({ child, ended }: ReturnType<typeof listen>) => {
    child.kill("SIGINT");
    return ended;
  };
  const filters = ["--source", " Sume,openrouter", "--metadata", "customer = test"];

  const failure = { status: 500, body: "\u001b[31mno\u001b[0m\rsuch\norder" };
  app.answer = ({ json }) => (json.data.jobId === "mine_1" ? failure : {});
  const stuck = listen(...filters, "--since", "1h");
  await stuck.printed(/--skip-failed would/);
  expect((await stopped(stuck)).stderr).toMatch(
    /did not accept job\.completed sume\/mine_1: it answered 500 \(\d+ ms\)\.\n {2}\| no\\u000dsuch\n {2}\| order\n/,
  );

  // The start in the past is kept, although no event has got through.
  const skipping = listen(...filters, "--skip-failed");
  await skipping.printed(/mine_3/);
  expect((await stopped(skipping)).stdout.replace(/msg_\w+ \d+ms/g, "ID TIME").split("\n")).toEqual([
    "500 job.completed sume/mine_1 ID TIME skipped",
    "200 job.completed sume/mine_2 ID TIME",
    "200 job.completed sume/mine_3 ID TIME",
    "",
  ]);

  await app.close();
  const back = listen("--metadata", "customer=acme", "--since", "1h", "--skip-failed");
  await back.printed(/--since replaces the saved position.*again.*Connection refused/s);
  await app.comeUp();
  await back.printed(/200 .*theirs/);
  await stopped(back);
  await listen().printed(
    /last run had --metadata customer=acme\. .* events that the last run filtered out are not sent/,
  );
  expect(app.jobIds()).toEqual(["mine_2", "mine_3", "theirs"]);
});

test("listen stops at a mistyped source, and asks no backlog of a server that would ignore its filters", async () => {
  const args = ["--forward-to", (await startApp()).url, "--source", "smue", "--since", "2d"];
  expect(await develop("listen", args).ended).toMatchObject({
    code: 1,
    stderr: 'landfall: There is no source named "smue".\n',
  });
  const asked: string[] = [];
  const released = await startRemote((query) => {
    asked.push(String(query));
    return { data: [], nextCursor: "now" };
  });
  expect(await develop("listen", args, released).ended).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("too old for filters"),
  });
  expect(asked).toEqual(["source=smue&limit=1"]);
});

test("replay sends the feed's own forward under listen's secret, and fails with the app's reply", async () => {
  const app = await startApp();
  const jobId = "-a/b?c #100% é";
  const { nextCursor } = (await landfall.api("GET", "/outcomes")).body;
  await finish(jobId, { customer: "odd" });
  const replay = (id: string) => develop("replay", ["--forward-to", app.url, "--", "SUME", id]).ended;

  app.answer = { status: 422, body: "No such order" };
  const failed = await replay(jobId);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("| No such order") });
  app.answer = {};
  [app.secret] = await develop("listen", ["--forward-to", app.url, "--events", "job.canceled"]).printed(
    /whsec_\S+(?=\n)/,
  );
  expect(await replay(` ${jobId} `)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^200 job\.completed sume\/-a\/b.* msg_\w+ \d+ms\n$/),
  });
  expect(failed.stderr).toContain(app.secret);
  const feed = `/outcomes?cursor=${nextCursor}&metadataKey=customer&metadataValue=odd`;
  await expect
    .poll(async () => (await landfall.api("GET", feed)).body.data, SOON)
    .toEqual(app.accepted.map(({ id, body }) => ({ webhookId: id, body })));
  expect((await replay("..")).stderr).toContain("cannot be a job's id");
  expect(await replay("nobody")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no job "nobody".*pruned/),
  });
});

test("a job with no forward to read says why, and one whose body was pruned still has one", async () => {
  const forward = async () => (await landfall.api("GET", "/jobs/sume/fleeting/forward")).body;
  await landfall.api("POST", "/jobs", { source: "sume", jobId: "fleeting" });
  expect((await forward()).error.message).toMatch(/has not finished/);
  await landfall.api("DELETE", "/jobs/sume/fleeting/poll");
  expect((await forward()).error.message).toMatch(/gave up/);
  await sendWebhook(landfall.url, "fleeting");
  await query(landfall.databaseUrl, "UPDATE deliveries SET body = NULL WHERE job_id = 'fleeting'");
  expect(JSON.parse((await forward()).body).data).toMatchObject({ outcome: "completed", raw: null });
  await landfall.api("POST", "/jobs/sume/fleeting/erase");
  expect((await forward()).error).toMatchObject({ code: "gone", message: expect.stringMatching(/erased/) });
  for (const bad of ["source=,", "metadataKey=customer", "since=yesterday"])
    expect((await landfall.api("GET", `/outcomes?${bad}`)).status, bad).toBe(400);
});

test("jobs searches and filters, as a table or as JSON Lines", async () => {
  const metadata = { team: "blue", note: "\u009b2J" };
  for (const jobId of ["listed_1", "listed_2", "other_3"]) await finish(jobId, metadata);
  const filters = ["--metadata", "team=blue", "--outcome", "Completed, failed", "--source", "sume"];
  const json = await develop("jobs", ["LISTED", ...filters, "--since", "1h", "--json"]).ended;
  expect(json.stdout).not.toContain("\u009b");
  expect(
    json.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { jobId: "listed_2", metadata },
    { jobId: "listed_1", metadata },
  ]);
  expect(await develop("jobs", [...filters, "--limit", "1"]).ended).toMatchObject({
    stdout: expect.stringMatching(/^TIME .* DETAILS\n.* sume +other_3 +completed .*team=blue.*\n$/),
    stderr: expect.stringContaining("raise --limit"),
  });
  expect(await develop("jobs", ["--source", "smue"]).ended).toMatchObject({ code: 1, stdout: "" });
  const { stderr } = await develop("jobs", ["--error-category", "nsfw"]).ended;
  expect(stderr).toMatch(/^landfall: --error-category must be one of: content_policy/);
});

test("jobs reads on past empty pages, and ends quietly when its reader does", async () => {
  const endless = await startRemote((query) => {
    const page = Number(query.get("cursor"));
    return { data: page % 3 === 2 ? [{ jobId: `page-${page}` }] : [], nextCursor: String(page + 1) };
  });
  const { child, printed, ended } = develop("jobs", ["--json", "--limit", "all"], endless);
  await printed(/^\{"jobId":"page-2"\}\n\{"jobId":"page-5"\}\n/);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

test("reset-password replaces the password, with a random one or the one on standard input", async () => {
  const env = { DATABASE_URL: landfall.databaseUrl, LANDFALL_SECRET_KEY: TEST_SECRET_KEY };
  const { email } = landfall.admin;
  const signIn = async (password: string) => {
    const headers = { "content-type": "application/json", origin: landfall.url };
    const request = { method: "POST", headers, body: JSON.stringify({ email, password }) };
    return (await fetch(`${landfall.url}/api/auth/sign-in/email`, request)).status;
  };

  const { stdout } = await runCommand(["reset-password", email.toUpperCase()], { env });
  expect([await signIn(landfall.admin.password), await signIn(stdout.trim())]).toEqual([401, 200]);
  await runCommand(["reset-password", email, "--password-stdin"], { env, input: "one of my own\r\n" });
  expect(await signIn("one of my own")).toBe(200);
  expect((await runCommand(["reset-password", "nobody@example.test"], { env })).code).toBe(1);
});
