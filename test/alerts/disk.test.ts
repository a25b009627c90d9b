import { expect, test } from "vitest";
import { diskFinding } from "@/lib/alerts/disk-conditions";

const GiB = 2 ** 30;

test.each([
  [20, 10, undefined],
  [20, 4.2, false],
  [20, 3.9, true],
  [2000, 50, undefined],
  [2000, 9, true],
  [0.25, 0.1, true],
  [0, Number.POSITIVE_INFINITY, undefined],
])("on a disk of %s GiB with %s free, the alert starts: %s", (total, free, starts) => {
  expect(diskFinding({ free: free * GiB, total: total * GiB })?.starts).toBe(starts);
});
