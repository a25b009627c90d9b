import type { Page } from "playwright-core";

/** Picks an item, such as "Redeliver all", from the Actions menu of the Jobs page. */
export async function chooseAction(page: Page, name: string) {
  await page.getByRole("button", { name: "Actions", exact: true }).click();
  await page.locator(":popover-open :is(a, button)", { hasText: name }).click();
}
