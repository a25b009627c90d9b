import { LEAST_FREE_BYTES, privateDisk, spaceAt } from "@/lib/db/disk";
import type { Finding } from "./finding";

const MEGABYTE = 2 ** 20;
const GIGABYTE = 2 ** 30;

const inUnits = (bytes: number) =>
  bytes < GIGABYTE ? `${Math.floor(bytes / MEGABYTE)} MiB` : `${(bytes / GIGABYTE).toFixed(1)} GiB`;

export function diskFinding({ free, total }: { free: number; total: number }): Finding | undefined {
  const low = Math.max(Math.min(total / 5, 10 * GIGABYTE), 2 * LEAST_FREE_BYTES);
  if (free >= low * 1.1) return;
  const isFull = free < LEAST_FREE_BYTES;
  return {
    kind: "disk_low",
    subjectId: 0,
    starts: free < low,
    title: isFull ? "The disk is full, and webhooks are refused" : "The disk is running out of space",
    detail: `${inUnits(free)} of ${inUnits(total)} is free in the data folder. Webhooks need ${inUnits(LEAST_FREE_BYTES)}. Free some space, or keep less history.`,
    path: "/settings/retention",
  };
}

export function diskFindings(): Finding[] {
  const finding = privateDisk.folder && diskFinding(spaceAt(privateDisk.folder));
  return finding ? [finding] : [];
}
