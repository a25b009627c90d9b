import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { runCommand, spawnCommand } from "../support/command";
import { type Landfall, launchLandfall } from "../support/landfall";
import { TEST_SECRET_KEY } from "../support/postgres";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";

const SOON = { timeout: 20_000 };
const folder = mkdtempSync(join(tmpdir(), "landfall-listen-"));
const secrets = { SUME_WEBHOOK_SECRET: SUME_SECRET, OPENROUTER_WEBHOOK_SECRET: "another-signing-secret" };

let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall({ env: secrets });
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
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  const listen = async () => {
    const env = { LANDFALL_API_TOKEN: landfall.token, LANDFALL_DATA_DIR: folder };
    const command = spawnCommand(["listen", "--from", landfall.url, "--forward-to", app.url], { env });
    onTestFinished(() => void command.child.kill());
    return { ...command, secret: (await command.printed(/whsec_\S+(?=\n)/))[0] };
  };
  const arrived = () =>
    app.accepted.map(({ json }: any) => json.data.jobId).filter((id) => id !== "job_sent");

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
