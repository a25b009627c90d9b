import { formatBytes } from "@/lib/common/format-bytes";
import { LEAST_FREE_BYTES, privateDisk, spaceAt } from "@/lib/db/disk";
import type { Finding } from "./finding";

const GIGABYTE = 2 ** 30;

export function diskFinding({ free, total }: { free: number; total: number }): Finding | undefined {
  const low = Math.max(Math.min(total / 5, 10 * GIGABYTE), 2 * LEAST_FREE_BYTES);
  if (free >= low * 1.1) return;
  const isFull = free < LEAST_FREE_BYTES;
  return {
    kind: "disk_low",
    subjectId: 0,
    starts: free < low,
    title: isFull ? "The disk is full, and webhooks are refused" : "The disk is running out of space",
    detail: `${formatBytes(free)} of ${formatBytes(total)} is free in the data folder. Webhooks need ${formatBytes(LEAST_FREE_BYTES)}. Free some space, or keep less history.`,
    path: "/settings/retention",
  };
}

export function diskFindings(): Finding[] {
  const finding = privateDisk.folder && diskFinding(spaceAt(privateDisk.folder));
  return finding ? [finding] : [];
}
