import { createHash, hash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { providers } from "@/lib/providers/registry";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import type { Landfall } from "../support/landfall";
import { query } from "../support/postgres";
import { SUME_SECRET } from "../support/signed-webhook";
import { until } from "../support/waiting";
import { SEED } from "./scale";

const PARTS = 8;
const PART_GAP_MS = 15;

const seeded = (url: string, outputLength: number) =>
  createHash("shake256", { outputLength })
    .update(`${SEED} ${new URL(url).pathname}`)
    .digest();

/** What the file host has at a link: the size that the link names, or else up to 200 KB. */
export const contentAt = (url: string) =>
  seeded(url, Number(new URL(url).searchParams.get("bytes") ?? 1000 + 3 * seeded(url, 2).readUInt16BE()));

/** It sends slowly, and cuts off the first download of about one file in seven. */
export async function startFileHost() {
  const asked = new Set<string>();
  const server = await listenOnLoopback(async (request, response) => {
    const url = server.url + request.url;
    const content = contentAt(url);
    const isCut = !asked.has(url) && content[0]! % 7 === 0;
    asked.add(url);
    response.writeHead(200, { "content-length": content.length });
    for (let sent = 0; sent < content.length && !response.closed; await sleep(PART_GAP_MS)) {
      const isHalfway = sent >= content.length / 2;
      if (isHalfway && isCut && !host.isHolding) return void response.destroy();
      if (isHalfway && host.isHolding) await sleep(200);
      const length = isHalfway && host.isHolding ? 1 : Math.ceil(content.length / PARTS);
      response.write(content.subarray(sent, sent + length));
      sent += length;
    }
    response.end();
  });
  onTestFinished(server.close);
  /** While it holds, each download slows to a trickle halfway, and so neither ends nor times out. */
  const host = { url: server.url, isHolding: false };
  return host;
}

/** The settings of an instance that copies from the file host, by default into a new folder. */
export function copyingInto(folder = mkdtempSync(join(tmpdir(), "landfall-files-"))) {
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return { LANDFALL_FILES: folder, LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1", LANDFALL_FILES_MIN_FREE: "0" };
}

/** Sends a Sume job with one output, and returns the status. */
export async function sendFile({ webhookPortUrl }: Landfall, jobId: string, url: string): Promise<number> {
  const body = Buffer.from(
    JSON.stringify({ event: "job.completed", job_id: jobId, payload: { artifacts: [{ url }] } }),
  );
  const headers = providers.sume.sign!(body, SUME_SECRET, new Date());
  return (await fetch(`${webhookPortUrl}/api/webhooks/sume`, { method: "POST", body, headers })).status;
}

/** How many of Sume's files the instance has open under their temporary names. */
export const copiesUnderWay = ({ pid }: Landfall) =>
  readdirSync(`/proc/${pid}/fd`).filter((descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`).includes("/incoming-sume/");
    } catch {
      return false;
    }
  }).length;

export const allKept = (databaseUrl: string, timeoutMs: number) =>
  until(
    async () => (await query(databaseUrl, "SELECT FROM files WHERE state <> 'kept' LIMIT 1")).length === 0,
    timeoutMs,
  );

/** Each link has one row and one file, both with its checksum, and the store holds nothing else. */
export async function expectKeptOnce(databaseUrl: string, folder: string, links: string[]): Promise<void> {
  const rows = await query(databaseUrl, "SELECT output ->> 'url' AS url, key, state, sha256 FROM files");
  expect(rows.map(({ url }) => url).sort()).toEqual(links.toSorted());

  const stored = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    // The probe has one name, so it cannot pile up.
    .filter((key) => key !== "_landfall/probe");
  expect(stored.sort()).toEqual(["_landfall/store-id", ...rows.map(({ key }) => key)].sort());

  let bytes = 0;
  for (const { url, key, state, sha256 } of rows) {
    const content = contentAt(url);
    const right = hash("sha256", content);
    expect([state, sha256, hash("sha256", readFileSync(join(folder, key)))], url).toEqual([
      "kept",
      right,
      right,
    ]);
    bytes += content.length;
  }
  const totals = "SELECT sum(files)::int AS files, sum(bytes)::float8 AS bytes FROM file_totals";
  expect(await query(databaseUrl, totals)).toEqual([{ files: links.length, bytes }]);
}
