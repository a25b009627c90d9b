import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { ProviderName } from "@/lib/providers/registry";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";
import { addMember, call } from "../support/sign-in";
import { until } from "../support/waiting";
import { expectToFitPhone, PHONE, whatIsCutOff } from "./phone-layout";

const openPage = useBrowser();
let landfall: Landfall;
const simulators: Simulator[] = [];

beforeAll(async () => {
  landfall = await launchLandfall();
});
afterAll(() => Promise.all([landfall.stop(), ...simulators.map((simulator) => simulator.close())]));

async function sender(provider: ProviderName, slug: string) {
  const simulator = await Simulator.start(provider, { webhookUrl: `${landfall.url}/api/webhooks/${slug}` });
  simulators.push(simulator);
  return simulator;
}

const addSource = (source: object) => landfall.api("POST", "/sources", source);
const finish = async (simulator: Simulator, id: string) =>
  (await simulator.finish(simulator.createJob({ id }))).json;
const outcomeOf = async (slug: string, id: string) =>
  (await landfall.api("GET", `/jobs/${slug}/${id}`)).body.outcome;

test("first run: choose a provider, copy the URL, paste the secret, send a test event, watch it arrive", async () => {
  const openrouter = await sender("openrouter", "openrouter");
  const page = await openPage(landfall);
  await page.goto("/");
  await page.getByRole("button", { name: "OpenRouter" }).click();
  await page.getByText('"callback_url"').waitFor();
  await page.getByRole("button", { name: "Copy URL" }).click();
  const url = await page.evaluate(() => navigator.clipboard.readText());
  await page.getByLabel("Signing secret").fill(` ${openrouter.secret} `);
  await page.getByRole("button", { name: "Save secret" }).click();
  await page.getByRole("button", { name: "Send a test event" }).click();
  await page
    .getByRole("table", { name: "Latest deliveries" })
    .getByText(/^landfall-test-/)
    .waitFor();
  await page.reload();
  await page.getByText("Submit a job with this URL").waitFor();
  await expectAccessible(page);
  await expectToFitPhone(page);

  await openrouter.send(openrouter.webhook(openrouter.createJob({ ending: "completed" })), url);
  await page.getByRole("heading", { name: "Receive your first webhook" }).waitFor({ state: "detached" });
  await page.goto("/sources");
  await page
    .getByRole("row", { name: /openrouter/ })
    .getByText("receiving")
    .waitFor();
  await expectAccessible(page);
});

test("a rejection shows its checks, cause, headers and body as text, and copies as curl", async () => {
  const sume = await sender("sume", "inspected");
  await addSource({ slug: "inspected", provider: "sume", secrets: ["another-secret"] });
  const body = `{"event":"job.completed","job_id":"<img src=x>","note":"it's é"}\r\n`;
  const { json } = await sume.send(sume.sign(body));

  const page = await openPage(landfall);
  await page.goto("/rejected");
  await page.getByRole("table", { name: "Deliveries" }).getByText("<img src=x>").click();
  const panel = page.getByRole("complementary", { name: "Delivery" });
  await panel.getByText("the cause is unexplained").waitFor();
  expect(await panel.getByRole("list", { name: "Checks" }).getByRole("listitem").allTextContents()).toEqual([
    "Secret set: passed",
    "Header present: passed",
    "Header readable: passed",
    "Signature: failed",
    "Time: skipped",
  ]);
  await panel.getByText("x-sume-webhook-signature").waitFor();
  await panel.getByText("it's é").waitFor();
  await expectAccessible(page);

  await panel.getByRole("button", { name: "Copy as curl" }).click();
  await panel.getByText("Copied").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const copy = JSON.parse(execFileSync("sh", ["-c", command], { encoding: "utf8", stdio: "pipe" }));
  expect((await landfall.api("GET", `/deliveries/${copy.deliveryId}/body`)).body).toBe(body);

  await panel.getByRole("link", { name: "Open as a page" }).click();
  await page.waitForURL(`/deliveries/${json.deliveryId}`);
  await page.getByText("the cause is unexplained").waitFor();
});

test("from a rejected webhook to a recovered job, and then all the others", async () => {
  const sume = await sender("sume", "sume");
  for (const id of ["first", "second", "third"]) await finish(sume, id);

  const page = await openPage(landfall);
  await page.goto("/rejected");
  await page
    .getByRole("row", { name: /no secret/ })
    .getByRole("button", { name: "See why" })
    .click();
  const panel = page.getByRole("complementary", { name: "Delivery" });
  await panel.getByLabel("Signing secret").fill(sume.secret);
  await page.keyboard.press("Enter");
  await panel.getByText("3 rejected deliveries now verify").waitFor();
  await panel.getByRole("button", { name: "Recover", exact: true }).and(page.locator(":enabled")).click();
  expect(await panel.getByRole("link", { name: "Open the job" }).getAttribute("href")).toBe(
    "/jobs/sume/third",
  );
  expect(await outcomeOf("sume", "third")).toBe("completed");

  await panel.getByText("2 rejected deliveries now verify").waitFor();
  await expectAccessible(page);
  await panel.getByRole("button", { name: "Recover all" }).click();
  await panel.getByText("2 accepted").waitFor();
  expect(await outcomeOf("sume", "first")).toBe("completed");
  await page.getByRole("table", { name: "Problems" }).getByText("no secret").waitFor({ state: "detached" });
});

test("deliveries to a mistyped slug are accepted only after a confirmation", async () => {
  const sume = await sender("sume", "studoi");
  await addSource({ slug: "studio", provider: "sume", secrets: [sume.secret] });
  await finish(sume, "astray-1");
  const { deliveryId } = await finish(sume, "astray-2");

  const page = await openPage(landfall);
  await page.goto(`/deliveries/${deliveryId}`);
  await page.getByText('The nearest is "studio"').waitFor();
  await page.getByRole("button", { name: "Accept into studio" }).click();
  await page.getByRole("checkbox", { name: "signed for studio (2)" }).check();
  expect(await outcomeOf("studio", "astray-1")).toBeUndefined();
  await page.getByRole("button", { name: "Accept all" }).click();
  await page
    .getByRole("region", { name: "Bulk work" })
    .getByText("Accept deliveries into studio: done")
    .waitFor();
  await page.getByRole("link", { name: "Open the job" }).waitFor();
  expect(await outcomeOf("studio", "astray-1")).toBe("completed");
});

test("rotation: add the new secret, see it match, retire the old one", async () => {
  const sume = await sender("sume", "rotated");
  const oldSecret = sume.secret;
  await addSource({ slug: "rotated", provider: "sume", secrets: [oldSecret] });
  sume.secret = sume.newSecret();

  const page = await openPage(landfall, { allowErrors: /status of 400/ });
  await page.goto("/sources/rotated?tab=secrets");
  const save = (secret: string) =>
    page
      .getByLabel("Another signing secret")
      .fill(secret)
      .then(() => page.keyboard.press("Enter"));
  await save("sume_live_123");
  await page.getByText("This is an API key").waitFor();
  await save(sume.secret);
  const live = page.getByRole("table", { name: "Signing secrets" }).getByRole("row", { name: /live/ });
  await until(async () => (await live.count()) === 2);
  expect(await finish(sume, "after")).toMatchObject({ verdict: "accepted" });
  await until(async () => (await live.filter({ hasText: "never" }).count()) === 1);
  await expectAccessible(page);

  await live.filter({ hasText: "never" }).getByRole("button", { name: "Retire" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Retire" }).click();
  await page.getByText("retired", { exact: true }).waitFor();
  const { json } = await sume.deliver(sume.createJob({ ending: "completed" }), { secret: oldSecret });
  expect((await landfall.api("GET", `/deliveries/${json.deliveryId}`)).body.diagnosis.code).toBe(
    "retired_secret",
  );
  expect(await page.content()).not.toContain(sume.secret);
});

test("a Standard Webhooks mapping is previewed on a delivery, which is then read again", async () => {
  const standard = await sender("standard", "renders");
  const page = await openPage(landfall);
  await page.goto("/sources");
  await page.getByRole("button", { name: "Add a source" }).click();
  await page.getByRole("dialog").getByLabel("Provider").selectOption("Standard Webhooks");
  await page.getByLabel("Slug").fill("Renders");
  await page.keyboard.press("Enter");
  await page.getByRole("textbox", { name: "Signing secret" }).fill(standard.secret);
  await page.keyboard.press("Enter");
  await page.getByText("waiting for a real delivery").waitFor();
  await standard.send(standard.sign('{"kind":"render.done","render":{"ref":"r-1"}}'));
  // The first webhook leaves the reader on the set-up.
  await page.getByText("waiting for a real delivery").waitFor({ state: "detached" });
  await page.getByRole("link", { name: "say where their job id and event are" }).click();

  const preview = page.getByRole("region", { name: "Preview" });
  await preview.getByRole("status").getByText("unrecognized").waitFor();
  await page.getByLabel("Job id field").fill("render.ref");
  await page.getByLabel("Event name field").fill("kind");
  await page.getByRole("button", { name: "Map render.done" }).click();
  await page.getByLabel("Outcome 1").selectOption("completed");
  await preview.getByText("completed").waitFor();
  await expectAccessible(page);
  await expectToFitPhone(page);

  await page.getByRole("button", { name: "Save settings" }).click();
  await page.getByRole("button", { name: "Read again" }).click();
  await page.getByText("1 accepted").waitFor();
  expect(await outcomeOf("renders", "r-1")).toBe("completed");
});

test("a fal source takes the user id that a rejection shows, and then an API key", async () => {
  const fal = await sender("fal", "images");
  const { settings, apiUrl } = fal.sourceInput();
  await addSource({ slug: "images", provider: "fal", settings: { ...settings, userId: null }, apiUrl });
  await finish(fal, "image-1");

  const page = await openPage(landfall);
  await page.goto("/rejected?source=images");
  await page.getByRole("table", { name: "Deliveries" }).getByText("image-1").click();
  await page.getByRole("button", { name: "Yes, use this id" }).click();
  await page.getByText("verifies as of its arrival").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Recover all…" }).click();
  await page.getByText("1 delivery matches. 1 can be recovered").waitFor();
  await page.getByRole("dialog").getByRole("button", { name: "Recover all" }).click();
  await page
    .getByRole("region", { name: "Bulk work" })
    .getByText("Recover deliveries to images: done")
    .waitFor();

  await page.goto("/sources/images");
  await page.getByRole("link", { name: "Add an API key" }).click();
  await page.getByLabel("API key").fill(fal.apiKey);
  await page.getByRole("button", { name: "Save API access" }).click();
  await page.getByText("Saved").waitFor();
  expect(await page.getByLabel("API key").inputValue()).toBe("");
  expect((await landfall.api("GET", "/sources/images")).body).toMatchObject({
    hasApiKey: true,
    connected: true,
    apiUrl,
  });
});

test("a source added by mistake is deleted", async () => {
  await addSource({ slug: "mistake", provider: "openai" });
  // A live part of the page may read the source once more as it goes.
  const page = await openPage(landfall, { allowErrors: /status of 404/ });
  await page.goto("/sources/mistake?tab=settings");
  await page.getByRole("button", { name: "Delete…" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await page
    .getByRole("table", { name: "Sources" })
    .getByRole("link", { name: "sume", exact: true })
    .waitFor();
  await page.getByRole("link", { name: "mistake" }).waitFor({ state: "detached" });
  expect((await landfall.api("GET", "/sources/mistake")).status).toBe(404);
});

test("on a phone, long slugs, ids, URLs and emails cut nothing off and scroll nothing sideways", async () => {
  const long = (letter: string, length: number) => letter.repeat(length);
  const slug = long("w", 63);
  const sume = await sender("sume", slug);
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  app.answer = { status: 500 };
  await addSource({ slug, ...sume.sourceInput() });
  const destination = await landfall.api("POST", "/destinations", {
    name: long("D", 100),
    url: `${app.url}/${long("u", 200)}`,
    sources: [slug],
  });
  await finish(sume, long("j", 200));
  const astray = await sume.send(
    sume.webhook(sume.createJob({ id: long("k", 200), ending: "completed" })),
    `${landfall.url}/api/webhooks/${long("w", 62)}`,
  );
  await sume.deliver(sume.createJob({ ending: "completed" }), { secret: "another-secret" });
  const { headers } = await addMember(landfall, `${long("m", 60)}@example.test`, "admin");
  await call(`${landfall.url}/api/v1/tokens`, "POST", headers, { name: long("T", 100), scopes: ["read"] });
  await landfall.api("POST", "/invitations", { email: `${long("i", 60)}@example.test`, role: "viewer" });

  const page = await openPage(landfall, { viewport: PHONE });
  const reading = new Set<unknown>();
  page.on("request", (request) => reading.add(request));
  page.on("requestfinished", (request) => reading.delete(request));
  page.on("requestfailed", (request) => reading.delete(request));
  await page.goto("/api-reference");
  const faults: string[] = [];
  for (const path of [
    "/sources",
    ...["health", "setup", "secrets", "api", "missed", "settings"].map(
      (tab) => `/sources/${slug}?tab=${tab}`,
    ),
    "/destinations",
    `/destinations/${destination.body.id}`,
    "/rejected",
    `/deliveries/${astray.json.deliveryId}`,
    ...["team", "tokens", "retention", "audit"].map((name) => `/settings/${name}`),
    "/api-reference",
  ]) {
    // As a link would, since loading the scripts anew for each page takes most of the time.
    await page.evaluate(`next.router.push(${JSON.stringify(path)})`);
    await page.waitForURL(path);
    await page.waitForFunction(() => !document.querySelector("main [role=status] .animate-spin"));
    await expect.poll(() => reading.size).toBe(0);
    faults.push(...(await whatIsCutOff(page)).map((fault) => `${path} ${fault}`));
  }
  expect(faults).toEqual([]);
});
