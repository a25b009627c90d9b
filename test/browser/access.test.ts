import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectAccessible, useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";
import { addMember, call, MEMBER_PASSWORD, signIn } from "../support/sign-in";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";
import { chooseAction } from "./jobs-menu";

const openPage = useBrowser();

let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall({
    env: { LANDFALL_ADMIN_EMAIL: "", LANDFALL_ADMIN_PASSWORD: "", SUME_WEBHOOK_SECRET: SUME_SECRET },
  });
});
afterAll(() => landfall.stop());

const click = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last().click();
const accountMenu = (page: Page) => page.getByRole("button", { name: /^Account:/ });

async function fillAccount(page: Page, { email, password }: { email?: string; password: string }) {
  if (email) await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password", { exact: true }).fill(password);
}

// The tests after this one sign in to the account that it makes.
test("the printed set-up link makes the first account, once", async () => {
  const [link] = landfall.output().match(/http\S+\/setup\?token=\w+/)!;
  const page = await openPage(landfall, { signedIn: false });
  await page.goto(link);
  await fillAccount(page, landfall.admin);
  await expectAccessible(page);
  await click(page, "Create account");
  await accountMenu(page).waitFor();

  await page.goto(link);
  await page.getByRole("heading", { name: "This link does not work" }).waitFor();
});

test("signing in at localhost returns to the page that was asked for, and signing out ends it", async () => {
  const origin = landfall.url.replace("127.0.0.1", "localhost");
  const page = await openPage(landfall, { signedIn: false, allowErrors: /status of 401/ });
  await page.goto(`${origin}/settings/audit?action=member.join`);
  await fillAccount(page, { ...landfall.admin, password: "not the password" });
  await click(page, "Sign in");
  await page.getByText("Wrong email address or password.").waitFor();
  await expectAccessible(page);

  await fillAccount(page, landfall.admin);
  await click(page, "Sign in");
  await page.getByRole("cell", { name: "member.join" }).waitFor();
  expect(page.url()).toBe(`${origin}/settings/audit?action=member.join`);
  await accountMenu(page).click();
  await expectAccessible(page);
  await click(page, "Sign out");
  await page.waitForURL(`${origin}/sign-in`);
  expect((await page.request.get(`${origin}/api/v1/me`)).status()).toBe(401);
});

test("an invited viewer can look but not change, can be made an operator, and is signed out when removed", async () => {
  const admin = await openPage(landfall);
  await admin.goto("/settings/team");
  await admin.getByText("(you)").waitFor();
  await click(admin, "Invite");
  await admin.getByLabel("Email").fill("viewer@example.test");
  await click(admin, "Create link");
  const link = await admin.locator("dialog pre").innerText();
  await expectAccessible(admin);

  const viewer = await openPage(landfall, { signedIn: false, allowErrors: /status of 401/ });
  await viewer.goto(link);
  await fillAccount(viewer, { password: MEMBER_PASSWORD });
  await click(viewer, "Create account");
  await accountMenu(viewer).waitFor();
  await viewer.goto("/settings/retention");
  await viewer.getByText("Disk in use").waitFor();
  expect(await viewer.getByLabel("Days to keep jobs").isDisabled()).toBe(true);
  expect(await viewer.getByRole("link", { name: "API tokens" }).count()).toBe(0);
  await viewer.goto("/settings/tokens");
  await viewer.getByText("Only admins see API tokens").waitFor();

  await admin.reload();
  await click(admin, "Change role of viewer@example.test");
  await admin.getByLabel("Role", { exact: true }).selectOption("operator");
  await click(admin, "Make operator");
  await admin.getByRole("cell", { name: /^operator$/i }).waitFor();
  await viewer.reload();
  await viewer.getByText("You are an operator.").waitFor();

  await click(admin, "Remove viewer@example.test");
  await click(admin, "Remove");
  await admin.getByRole("cell", { name: "viewer@example.test", exact: true }).waitFor({ state: "detached" });
  await viewer.waitForURL(/\/sign-in\?next=%2Fsettings%2Ftokens$/);
});

test("a member changes their own password and stays signed in", async () => {
  const member = await addMember(landfall, "changing@example.test", "viewer");
  const page = await openPage({ ...landfall, admin: member });
  await page.goto("/settings/retention");
  await page.getByText("Disk in use").waitFor();
  await accountMenu(page).click();
  await click(page, "Change password");
  await page.getByLabel("Current password").fill(member.password);
  await page.getByLabel("New password").fill("a newer password");
  await page.keyboard.press("Enter");
  await page.getByText("Your password is changed").waitFor();
  expect((await page.request.get("/api/v1/me")).status()).toBe(200);
  expect((await signIn(landfall.url, { ...member, password: "a newer password" })).status).toBe(200);
});

test("a token is made, used and revoked", async () => {
  const page = await openPage(landfall);
  await page.goto("/settings/tokens");
  await page.getByText("No tokens yet").waitFor();
  await click(page, "New token");
  await page.getByLabel("Name").fill("shop");
  await page.getByLabel(/^expect/).check();
  await expectAccessible(page);
  await click(page, "Create token");
  const token = await page.locator("dialog pre").innerText();
  await click(page, "Done");
  const me = () => call(`${landfall.url}/api/v1/me`, "GET", { authorization: `Bearer ${token}` });
  expect((await me()).body.scopes).toEqual(["read", "expect"]);

  await click(page, "Revoke shop");
  await click(page, "Revoke");
  await page.getByRole("cell", { name: /^revoked/ }).waitFor();
  expect(await page.content()).not.toContain(token);
  expect((await me()).status).toBe(401);
});

test("an age is saved after a warning", async () => {
  const page = await openPage(landfall);
  await page.goto("/settings/retention");
  await page.getByLabel("Days to keep bodies").fill("30");
  await expectAccessible(page);
  await click(page, "Save");
  await page.getByText("Bodies, prompts and rejected deliveries older than 30 days").waitFor();
  await click(page, "Save and delete");
  await page.getByText("Saved.").waitFor();
  expect((await landfall.api("GET", "/retention")).body).toMatchObject({ bodyDays: 30, jobDays: null });
});

test("a job's content is erased from its page", async () => {
  await sendWebhook(landfall.url, "job_private");
  const page = await openPage(landfall, { allowErrors: /ERR_/ });
  await page.route(/^https:/, (route) => route.abort());
  await page.goto("/jobs/sume/job_private");
  await click(page, "More actions");
  await click(page, "Erase content");
  await click(page, "Erase");
  await page.getByText("This job's content was erased").waitFor();
  expect((await landfall.api("GET", "/jobs/sume/job_private")).body.outputs).toEqual([]);
});

test("a customer's jobs are erased from the list, after a preview and a typed word", async () => {
  for (const customer of ["acme", "acme-labs"]) {
    await landfall.api("POST", "/jobs", {
      source: "sume",
      jobId: `job_of_${customer}`,
      metadata: { customer },
    });
  }
  const page = await openPage(landfall);
  await page.goto("/jobs?q=customer:acme");
  await chooseAction(page, "Erase");
  await page.getByText("1 job with customer = acme.").waitFor();
  expect(await page.getByRole("button", { name: "Erase 1 job" }).isDisabled()).toBe(true);
  await page.getByLabel("to confirm").fill(" Erase ");
  await expectAccessible(page);
  await click(page, "Erase 1 job");
  await page.getByText("Erase content: done").waitFor();
  const left = (await landfall.api("GET", "/jobs?q=customer:acme-labs")).body.data;
  expect(left).toMatchObject([{ jobId: "job_of_acme-labs" }]);
  expect((await landfall.api("GET", "/jobs/sume/job_of_acme")).body.metadata).toBeNull();
});

test("the API reference shows a route's fields, with nothing from elsewhere", async () => {
  const page = await openPage(landfall);
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto("/api-reference?q=destinations");
  await page.locator("summary", { hasText: /POST\s*\/api\/v1\/destinations(?!\/)/ }).click();
  await page.getByText(`--json '{"name":"NAME","url":"URL"}'`).waitFor();
  await expectAccessible(page);
  expect([...origins]).toEqual([landfall.url]);
});
