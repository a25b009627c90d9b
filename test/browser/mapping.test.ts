import { afterAll, beforeAll, expect, test } from "vitest";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";

const openPage = useBrowser();
let landfall: Landfall;
let sender: Simulator;

beforeAll(async () => {
  landfall = await launchLandfall();
  sender = await Simulator.start("standard");
});
afterAll(() => Promise.all([landfall.stop(), sender.close()]));

const send = (type: string) => sender.send(sender.sign(JSON.stringify({ type, data: { id: `id-${type}` } })));
const savedOutcomes = async (slug: string) =>
  (await landfall.api("GET", `/sources/${slug}`)).body.settings.outcomes;

async function openSource(slug: string, firstEvent: string) {
  await landfall.api("POST", "/sources", { slug, ...sender.sourceInput() });
  sender.webhookUrl = `${landfall.url}/api/webhooks/${slug}`;
  await send(firstEvent);
  const page = await openPage(landfall);
  await page.goto(`/sources/${slug}?tab=mapping`);
  return { page, preview: page.getByRole("region", { name: "Preview" }) };
}

test("a new row has no outcome, and neither it nor a repeated name can be saved", async () => {
  const { page, preview } = await openSource("rows", "render.broke");
  const save = page.getByRole("button", { name: "Save settings" });
  await page.getByText("Jobs that are already stored keep their outcome").waitFor();

  await page.getByRole("button", { name: "Map render.broke" }).click();
  expect(await page.getByLabel("Outcome 1").inputValue()).toBe("");
  await save.click();
  await page.locator('select[aria-label="Outcome 1"]:focus').waitFor();
  await page.getByLabel("Outcome 1").selectOption("failed");
  await preview.getByRole("status").getByText("failed").waitFor();

  await page.getByRole("button", { name: "Map an event name" }).click();
  await page.getByLabel("Event name 2", { exact: true }).fill("render.broke ");
  await page.getByLabel("Outcome 2").selectOption("completed");
  await page.getByText("This name is already mapped").waitFor();
  await save.click();
  await page.locator('input[aria-label="Event name 2"]:focus').waitFor();
  await expectAccessible(page);
  expect(await savedOutcomes("rows")).toBeUndefined();

  await page.getByLabel("Event name 2", { exact: true }).fill("render.done");
  // A look at another tab loses no edit.
  await page.getByRole("link", { name: "Secrets" }).click();
  await save.waitFor({ state: "detached" });
  await page.goBack();
  await save.click();
  await page.getByText("Saved", { exact: true }).waitFor();
  expect(await savedOutcomes("rows")).toEqual({ "render.broke": "failed", "render.done": "completed" });
});

test("mapping a first name warns of the names that would no longer be read", async () => {
  const { page } = await openSource("in-use", "render.completed");
  await page.getByRole("button", { name: "Map render.completed" }).click();
  await page.getByLabel("Event name 1", { exact: true }).fill("render.broke");
  const warning = page.getByText("This mapping leaves out render.completed");
  await warning.waitFor();
  await page.getByRole("button", { name: "Add rows" }).click();
  await warning.waitFor({ state: "detached" });
  expect(await page.getByLabel("Event name 2", { exact: true }).inputValue()).toBe("render.completed");
});

test("the preview lists new deliveries, and stays on the one that is being looked at", async () => {
  const { page, preview } = await openSource("live", "first.thing");
  await preview.getByText("id-first.thing", { exact: true }).waitFor();
  const choice = page.getByLabel("Preview on a delivery");
  const first = await choice.inputValue();

  for (let count = 0; count < 30; count++) await send(`later.thing-${count}`);
  const { json } = await send("newest.thing");
  await choice.locator("option", { hasText: "newest.thing" }).waitFor({ state: "attached" });
  expect(await choice.inputValue()).toBe(first);

  await choice.selectOption(json.deliveryId!);
  await page.getByRole("button", { name: "Map newest.thing" }).waitFor();
});

test.each([
  ["POST", "/sources", '"slug": "twice", "provider": "standard",'],
  ["PATCH", "/sources/patched", ""],
])("%s %s refuses a mapping that names an event twice", async (method, path, otherFields) => {
  await landfall.api("POST", "/sources", { slug: "patched", provider: "standard" });
  for (const repeat of ["done", "done "]) {
    const response = await fetch(`${landfall.url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${landfall.token}`, "content-type": "application/json" },
      body: `{${otherFields} "settings": {"outcomes": {"done": "completed", "${repeat}": "failed"}}}`,
    });
    const { error } = await response.json();
    expect([response.status, error.message]).toEqual([400, expect.stringMatching(/"done" is \w+ twice/)]);
  }
});
