import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectAccessible, useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";
import { addMember, call, signIn } from "../support/sign-in";

const openPage = useBrowser();

let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall();
});
afterAll(() => landfall.stop());

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last();
const read = async (path: string) => (await landfall.api("GET", path)).body;

/** The bodies of the page's writes, as they are sent. */
function writesOf(page: Page) {
  const bodies: unknown[] = [];
  page.on("request", (request) => request.method() !== "GET" && bodies.push(request.postDataJSON()));
  return bodies;
}

test("an open tab follows a promotion, a demotion and a removal", async () => {
  const member = await addMember(landfall, "open-tab@example.test", "viewer");
  const page = await openPage({ ...landfall, admin: member }, { allowErrors: /status of 40[13]/ });
  await page.goto("/settings/tokens");
  await page.getByText("You are a viewer.").waitFor();
  await landfall.api("PATCH", `/members/${member.id}`, { role: "admin" });
  await button(page, "New token").waitFor();
  await landfall.api("PATCH", `/members/${member.id}`, { role: "viewer" });
  await page.getByText("You are a viewer.").waitFor();

  // The page is slow to come, so more of the old one's reads are refused meanwhile.
  let navigations = 0;
  await page.route("**/sign-in?*", async (route) => {
    navigations++;
    await sleep(2500);
    await route.continue();
  });
  await landfall.api("DELETE", `/members/${member.id}`);
  await page.waitForURL(/\/sign-in/);
  expect(navigations).toBe(1);
});

test("removing an admin lists their tokens, and revokes the admin ones and those that are ticked", async () => {
  const { email, headers } = await addMember(landfall, "leaving@example.test", "admin");
  for (const [name, scope] of Object.entries({ deploy: "admin", shop: "expect", laptop: "read" })) {
    await call(`${landfall.url}/api/v1/tokens`, "POST", headers, { name, scopes: [scope] });
  }
  const page = await openPage(landfall);
  await page.goto("/settings/team");
  await button(page, `Remove ${email}`).click();
  await page.getByRole("listitem").filter({ hasText: "deploy" }).waitFor();
  await page.getByLabel(/^laptop/).check();
  await expectAccessible(page);
  await button(page, "Remove").dblclick();
  await page.getByRole("cell", { name: email, exact: true }).waitFor({ state: "detached" });
  expect((await read(`/tokens?owner=${email}&revoked=false`)).data).toMatchObject([{ name: "shop" }]);

  await page.getByRole("link", { name: "API tokens" }).click();
  await page.getByRole("row", { name: /^shop.*no longer an admin/ }).waitFor();
  await page.getByRole("link", { name: "Audit trail" }).click();
  await page.getByRole("row", { name: /member\.remove.*Revoked the token deploy/ }).waitFor();
  await expectAccessible(page);
});

test("a browser that has signed out can sign in again while a stranger is guessing", async () => {
  const member = await addMember(landfall, "guessed@example.test", "viewer");
  const page = await openPage({ ...landfall, admin: member }, { allowErrors: /status of 401/ });
  await page.goto("/settings/retention");
  await page.getByText("Disk in use").waitFor();
  await page.getByRole("button", { name: /^Account:/ }).click();
  await button(page, "Sign out").click();
  await page.waitForURL(/\/sign-in/);
  await Promise.all(Array.from({ length: 10 }, () => signIn(landfall.url, { ...member, password: "no" })));
  expect((await signIn(landfall.url, member)).status).toBe(429);

  await page.getByLabel("Email").fill(member.email);
  await page.getByLabel("Password").fill(member.password);
  await button(page, "Sign in").click();
  await page.getByRole("button", { name: /^Account:/ }).waitFor();
});

test("saving Retention again does not undo what another admin has changed since", async () => {
  await landfall.api("PATCH", "/retention", { bodyDays: 10, jobDays: 10 });
  const page = await openPage(landfall);
  const writes = writesOf(page);
  await page.goto("/settings/retention");
  await page.getByLabel("Days to keep bodies").fill("30");
  await button(page, "Save").click();
  await page.getByText("Saved.").waitFor();

  await landfall.api("PATCH", "/retention", { bodyDays: 60 });
  await page.getByLabel("Days to keep jobs").fill("90");
  await button(page, "Save").click();
  await expect
    .poll(() => page.getByLabel("Days to keep bodies").inputValue(), { timeout: 20_000 })
    .toBe("60");
  expect(writes).toEqual([
    { bodyDays: 30, mayShorten: [] },
    { jobDays: 90, mayShorten: [] },
  ]);
  expect(await read("/retention")).toMatchObject({ bodyDays: 60, jobDays: 90 });
});

test("Retention asks before shortening an age that another admin lengthens at the last moment", async () => {
  await landfall.api("PATCH", "/retention", { bodyDays: 10 });
  const page = await openPage(landfall, { allowErrors: /status of 409/ });
  await page.goto("/settings/retention");
  await page.getByLabel("Days to keep bodies").fill("30");
  await page.route("**/api/v1/retention", async (route) => {
    if (route.request().method() === "PATCH") await landfall.api("PATCH", "/retention", { bodyDays: null });
    await route.continue();
  });
  await button(page, "Save").click();
  await page.getByText("Someone has just chosen to keep these for longer").waitFor();
  await page.getByText("Bodies, prompts and rejected deliveries older than 30 days").waitFor();
  expect((await read("/retention")).bodyDays).toBeNull();

  await button(page, "Save and delete").click();
  await page.getByText("Saved.").waitFor();
  expect((await read("/retention")).bodyDays).toBe(30);
});

test("a source's form leaves out a field that was edited and put back", async () => {
  await landfall.api("POST", "/sources", { slug: "lab", provider: "openai" });
  const page = await openPage(landfall);
  const writes = writesOf(page);
  await page.goto("/sources/lab?tab=settings");
  await page.getByLabel("An expired job counts as").selectOption("canceled");
  await page.getByLabel("An expired job counts as").selectOption("failed");
  await landfall.api("PATCH", "/sources/lab", { expiredAs: "canceled" });
  await page.getByLabel("Overdue after").fill("7");
  await button(page, "Save job settings").click();
  await page.getByText("Saved", { exact: true }).waitFor();
  expect(writes).toEqual([{ overdueAfterSeconds: 420 }]);
  expect(await page.getByLabel("An expired job counts as").inputValue()).toBe("canceled");
});

test("saving a secret that is already live says so", async () => {
  const page = await openPage(landfall);
  await page.goto("/sources/sume?tab=secrets");
  for (const [secret, answer] of [
    ["a-signing-secret", "The secret was saved."],
    [" a-signing-secret ", "That secret is already live"],
  ] as const) {
    await page.getByPlaceholder("Paste the secret").fill(secret);
    await button(page, "Save secret").click();
    await page.getByText(answer).waitFor();
  }
  const { secrets } = await read("/sources/sume");
  expect(secrets).toHaveLength(1);
  await landfall.api("DELETE", `/sources/sume/secrets/${secrets[0].id}`);
  await page.getByText("already live").waitFor({ state: "detached" });
});

test("a second click acts once, whether it comes before the page has drawn or after the reply", async () => {
  await landfall.api("POST", "/sources", {
    slug: "clicked",
    provider: "sume",
    secrets: ["a-signing-secret"],
  });
  const page = await openPage(landfall);
  const writes = writesOf(page);
  await page.goto("/sources/clicked");
  const send = button(page, "Send a test event");
  await send.evaluate((element: HTMLElement) => {
    element.click();
    element.click();
  });
  await page.getByText("The test event was accepted").waitFor();
  await page.reload();
  await send.click();
  await page.getByText("The test event was accepted").waitFor();
  // The second half of a double click, however slow.
  await send.dispatchEvent("click", { detail: 2 });
  await page.getByRole("link", { name: "Sources" }).first().click();
  await page.getByRole("table", { name: "Sources" }).waitFor();
  expect(writes).toHaveLength(2);
});

test("a double click makes one token, and does not close the dialog that shows it", async () => {
  const page = await openPage(landfall);
  await page.goto("/settings/tokens");
  await button(page, "New token").dblclick();
  await page.getByLabel("Name").fill("once");
  await button(page, "Create token").click();
  await button(page, "Done").dispatchEvent("click", { detail: 2 });
  expect(await page.locator("dialog pre").innerText()).toMatch(/^lf_/);
  expect((await read("/tokens")).data.filter(({ name }: any) => name === "once")).toHaveLength(1);
});
