import { hash } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import type { IncomingMessage, RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterAll, afterEach, beforeAll, vi } from "vitest";
import { withFiles } from "@/lib/api/file-listener";
import { resetSettings } from "@/lib/common/settings";
import { copying } from "@/lib/copying/work";
import { db, Prisma } from "@/lib/db/client";
import { openStore } from "@/lib/files/open-store";
import { inUse } from "@/lib/files/store";
import { checkStore } from "@/lib/files/watch-store";
import { receive } from "@/lib/ingest/receive";
import { requireJob } from "@/lib/jobs/detail";
import type { ProviderName } from "@/lib/providers/registry";
import { type Loopback, listenOnLoopback } from "@/lib/simulators/loopback";
import { createSource } from "@/lib/sources/create";
import type { Source } from "@/lib/sources/source";
import { useDatabase } from "../support/database";
import { doDue } from "../support/work";

export const API_KEY = "key-of-the-source";
const SECRET = `whsec_${Buffer.alloc(24, 7).toString("base64")}`;
const TABLES = ["files", "file_totals", "polls", "forwards", "destinations", "retention", "alerts"];

export const sha256 = (content: string | Buffer) => hash("sha256", content);
export const inSeconds = (seconds: number) => Math.round(Date.now() / 1000) + seconds;

const hosts: Loopback[] = [];
let folder: string;
let door: Loopback;
let made = 0;

/** Gives a test file a database, a folder as its store, and a server for the files' links. */
export function useCopying() {
  folder = mkdtempSync(join(tmpdir(), "landfall-copying-"));
  const database = useDatabase({
    LANDFALL_FILES: folder,
    LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1",
    LANDFALL_FILES_MIN_FREE: "0",
    LANDFALL_LOG_LEVEL: "silent",
  });
  beforeAll(async () => {
    inUse.store = await openStore({ folder });
    await checkStore();
    door = await listenOnLoopback(withFiles((_, response) => response.writeHead(404).end()));
  });
  afterEach(async () => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    resetSettings();
    await Promise.all(hosts.splice(0).map((host) => host.close()));
    for (const table of TABLES) await db().$executeRaw`DELETE FROM ${Prisma.raw(table)}`;
    await checkStore();
  });
  afterAll(() => Promise.all([door.close(), rm(folder, { recursive: true })]));
  return database;
}

/** Until the end of the test. */
export function setSetting(name: string, value: string): void {
  vi.stubEnv(name, value);
  resetSettings();
}

/** A provider's file host and API. A path with no route answers with its own text. */
export async function startHost(routes: Record<string, RequestListener> = {}) {
  const requests: IncomingMessage[] = [];
  const host = await listenOnLoopback((request, response) => {
    requests.push(request);
    const route = routes[request.url!];
    if (route) route(request, response);
    else response.end(request.url);
  });
  hosts.push(host);
  return { ...host, routes, requests, paths: () => requests.map(({ url }) => url) };
}

export const answer =
  (status: number, headers = {}, body?: string | Buffer): RequestListener =>
  (_, response) =>
    response.writeHead(status, headers).end(body);

export const json = (body: unknown) =>
  answer(200, { "content-type": "application/json" }, JSON.stringify(body));

/** With `api`, it has a key for that host. */
export const newSource = (provider: ProviderName = "sume", api?: { url: string }) =>
  createSource({
    slug: `${provider}-${++made}`,
    provider,
    secrets: [SECRET],
    ...(api && { apiUrl: api.url, apiKey: API_KEY }),
  });

export async function send(source: Source, event: unknown, secret = SECRET) {
  const body = Buffer.from(JSON.stringify(event));
  const reply = await receive(source.slug, source.provider.sign!(body, secret, new Date()), body);
  return reply.body as { verdict: string; deliveryId: string };
}

const artifactsOf = (links: (string | object)[]) =>
  links.map((link) => (typeof link === "string" ? { url: link } : link));

export const sumeJob = (jobId: string, ...links: (string | object)[]) => ({
  event: "job.completed",
  job_id: jobId,
  payload: { artifacts: artifactsOf(links) },
});

/** The reply to a poll. */
export const sumeRecord = (jobId: string, ...links: (string | object)[]) =>
  json({
    data: {
      job: {
        id: jobId,
        status: "completed",
        result: { artifacts: artifactsOf(links) },
        usage_summary: { final: true, captured_usd_cents: 1 },
      },
    },
  });

/** One of several events of a run. A higher number is a later one. */
export const sumeRun = (runId: string, number: number, links: string[]) => ({
  event: "format.run.terminal",
  run_id: runId,
  request_id: `${runId}-${number}`,
  created_at: new Date(Date.UTC(2026, 0, 1, number)),
  outcome: "ok",
  payload: { artifacts: artifactsOf(links) },
});

export const openrouterVideo = (id: string, data: object) => ({
  type: "video.generation.completed",
  data: { id, status: "completed", usage: { cost: 1 }, ...data },
});

export const copyWhatIsDue = () => doDue(copying);

/** Stands in for the wait before each retry. */
export async function retryNow(times = 1) {
  for (let round = 0; round < times; round++) {
    await db().$executeRaw`UPDATE files SET due_at = now() - interval '1 s' WHERE due_at > now()`;
    await copyWhatIsDue();
  }
}

export const outputsOf = async ({ slug }: Source, jobId: string) =>
  (await requireJob(slug, jobId)).job.outputs;

export const filesOf = async (source: Source, jobId: string) =>
  (await outputsOf(source, jobId)).map(({ file }) => file!);

export const fileOf = async (source: Source, jobId: string) => (await filesOf(source, jobId))[0]!;

export const open = ({ url }: { url: string }, query = "") => fetch(door.url + new URL(url).pathname + query);

export const textOf = async (file: { url: string }) => (await open(file)).text();

export const pathInStore = (key: string) => join(folder, key);

/** The keys of a source's files, thumbnails and unfinished writes. */
export async function inStore({ slug }: Source): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((key) => key.includes(`${slug}/`))
    .sort();
}
