import type { Page } from "playwright-core";
import { expect } from "vitest";

export const PHONE = { width: 360, height: 800 };

/** What a reader would have to scroll sideways for, or could not read whole: the page, its tables, names and actions. */
export function whatIsCutOff(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const root = document.documentElement;
    const faults = root.scrollWidth > root.clientWidth ? ["the page"] : [];
    for (const element of document.querySelectorAll("main :is(table, a, button, h1, h2, input, select)")) {
      const { left, right, width } = element.getBoundingClientRect();
      if (width <= 1) continue;
      let isCut = left < 0 || right > root.clientWidth;
      for (let box = element.parentElement; box; box = box.parentElement) {
        if (getComputedStyle(box).overflowX !== "visible")
          isCut ||= right > box.getBoundingClientRect().right + 1;
      }
      const parts = element.matches("table, input, select")
        ? []
        : [element, ...element.querySelectorAll("*")];
      isCut ||= parts.some((part) => part.clientWidth > 1 && part.scrollWidth > part.clientWidth + 1);
      if (isCut) faults.push(`${element.localName}: ${element.textContent.slice(0, 40)}`);
    }
    return faults;
  });
}

/** Narrows the page as it stands to a phone's width, and leaves it so. */
export async function expectToFitPhone(page: Page) {
  await page.setViewportSize(PHONE);
  expect(await whatIsCutOff(page)).toEqual([]);
}
