import { afterAll, beforeAll, expect, test } from "vitest";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "../support/browser";
import { query } from "../support/database";
import { type Landfall, launchLandfall } from "../support/landfall";

const openPage = useBrowser();
let landfall: Landfall;
const simulators: Simulator[] = [];

beforeAll(async () => {
  landfall = await launchLandfall();
});
afterAll(() => Promise.all([landfall.stop(), ...simulators.map((simulator) => simulator.close())]));

async function sender(slug: string, { isSecretRight = true } = {}) {
  const sume = await Simulator.start("sume", { webhookUrl: `${landfall.url}/api/webhooks/${slug}` });
  simulators.push(sume);
  const secrets = [isSecretRight ? sume.secret : sume.newSecret()];
  await landfall.api("POST", "/sources", { slug, provider: "sume", secrets });
  const deliver = async (id: string, secret = sume.secret) =>
    (await sume.send(sume.sign(JSON.stringify({ event: "job.completed", job_id: id }), { secret }))).json;
  return { sume, deliver, forge: (id: string) => deliver(id, sume.newSecret()) };
}

test("Needs attention links to exactly its rows, empties, and fills again", async () => {
  const [one, two] = [await sender("one"), await sender("two")];
  await one.forge("came-back");
  await one.deliver("came-back");
  await one.forge("forged");
  await two.forge("forged");

  const page = await openPage(landfall);
  await page.goto("/");
  await page.getByRole("link", { name: "1 rejected delivery at one" }).click();
  const rows = page.getByRole("table", { name: "Deliveries" }).locator("tbody tr");
  await rows.getByText("forged").waitFor();
  expect(await rows.count()).toBe(1);
  await page.getByRole("checkbox", { name: "Needs attention" }).uncheck();
  await rows.getByText("came-back").waitFor();

  await page.goto("/");
  const dismiss = (slug: string) =>
    page.getByRole("button", { name: `Dismiss: 1 rejected delivery at ${slug}` });
  await dismiss("one").waitFor();
  await expectAccessible(page);
  await dismiss("one").dblclick({ delay: 150 });
  await dismiss("one").waitFor({ state: "detached" });
  await dismiss("two").click();
  await page.getByText("Nothing needs attention").waitFor();
  await one.forge("again");
  await dismiss("one").waitFor();
});

test("the right secret, saved from a forged request's panel, offers the others and is not doubted", async () => {
  const { sume, deliver, forge } = await sender("mended", { isSecretRight: false });
  for (const id of ["a", "b", "c"]) await deliver(id);
  const { deliveryId } = await forge("forged");

  const page = await openPage(landfall);
  await page.goto(`/rejected?selected=${deliveryId}`);
  const panel = page.getByRole("complementary", { name: "Delivery" });
  await panel.getByLabel("Another signing secret").fill(sume.secret);
  await page.keyboard.press("Enter");
  await panel.getByText("3 rejected deliveries now verify").waitFor();
  await panel.getByRole("button", { name: "Recover all" }).click();
  await panel.getByText("3 accepted").waitFor();
  await panel.getByText("1 still rejected").waitFor();
  await panel.getByText("Other deliveries verify, but this one does not").waitFor();

  await panel.getByLabel("Another signing secret").fill(sume.newSecret());
  await page.keyboard.press("Enter");
  await panel.getByText("If it is the wrong secret, retire it").waitFor();
});

test("an open panel follows what someone else does to its delivery", async () => {
  const { sume, deliver } = await sender("shared", { isSecretRight: false });
  const { deliveryId } = await deliver("job");
  const page = await openPage(landfall);
  await page.goto(`/deliveries/${deliveryId}`);
  await page.getByText("Available once the cause is fixed").waitFor();
  await landfall.api("POST", "/sources/shared/secrets", { secret: sume.secret });
  await landfall.api("POST", `/deliveries/${deliveryId}/recover`);
  await page.getByRole("link", { name: "Open the job" }).waitFor();
});

test("an id pasted with its quotes finds a delivery that was sent to a mistyped slug", async () => {
  const { sume } = await sender("typed");
  for (const id of ["wanted", "other"]) {
    const body = JSON.stringify({ event: "job.completed", job_id: id });
    await sume.send(sume.sign(body), `${landfall.url}/api/webhooks/tpyed`);
  }
  const page = await openPage(landfall);
  await page.goto("/rejected");
  const table = page.getByRole("table", { name: "Deliveries" });
  await table.getByText("other", { exact: true }).waitFor();
  await page.getByLabel("Find by job id").fill(' "wanted",');
  await table.getByText("other", { exact: true }).waitFor({ state: "detached" });
  await table.getByText("wanted").waitFor();
});

test("the Overview names a failing model and leads to its jobs, and a price turns unknown spend into an estimate", async () => {
  const { sume } = await sender("studio");
  const error = { message: "Upstream timed out" };
  const ends = Array.from({ length: 12 }, (_, index) => ({
    job_id: `clip-${index}`,
    model: "acme/clip",
    ...(index < 2 ? { event: "job.completed" } : { event: "job.failed", error }),
  }));
  await Promise.all(ends.map((end) => sume.send(sume.sign(JSON.stringify(end)))));
  // Of two that began hours ago, only the one that has just ended counts.
  await sume.send(sume.sign(JSON.stringify({ ...ends[2], job_id: "earlier" })));
  await query(
    landfall.databaseUrl,
    `UPDATE jobs SET created_at = now() - interval '3 hours',
       outcome_arrived_at = CASE job_id WHEN 'earlier' THEN now() - interval '2 hours' ELSE outcome_arrived_at END
     WHERE job_id IN ('earlier', 'clip-2')`,
  );

  const page = await openPage(landfall);
  await page.goto("/");
  const health = page.getByRole("table", { name: "Model health" }).getByRole("row", { name: "acme/clip" });
  await health.getByText("Failing").waitFor();
  await health.getByText("timeout").waitFor();

  const spend = page
    .getByRole("list", { name: "By model" })
    .getByRole("listitem")
    .filter({ hasText: "acme/clip" });
  await spend.getByText("Unknown").waitFor();
  await page.getByRole("button", { name: "Add price for acme/clip" }).click();
  await page.getByLabel("Price in US dollars").fill("1.25");
  await page.keyboard.press("Enter");
  await spend.getByRole("link", { name: "$2.50" }).waitFor();
  await spend.getByText("estimated", { exact: true }).waitFor();
  expect(await spend.getByRole("button").count()).toBe(0);
  expect(await spend.evaluate((row) => row === document.activeElement)).toBe(true);
  await expectAccessible(page);

  await health.getByRole("link", { name: "10 of 12" }).click();
  await expect.poll(() => page.locator("[data-row]").count(), { timeout: 15_000 }).toBe(10);
  await page.getByText("clip-2").waitFor();
});
