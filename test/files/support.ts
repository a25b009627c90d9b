import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { withFiles } from "@/lib/api/file-listener";
import { resetSettings, settings } from "@/lib/common/settings";
import { copying } from "@/lib/copying/work";
import { db } from "@/lib/db/client";
import { filePath } from "@/lib/files/link";
import { openStore } from "@/lib/files/open-store";
import { inUse } from "@/lib/files/store";
import { doubtStore } from "@/lib/files/watch-store";
import { inTurn } from "@/lib/runtime/in-turn";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { deliver, SECRETS, sumeJob } from "../ingest/support";
import { doDue } from "../support/work";

export const COPYING = {
  ...SECRETS,
  LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1",
  LANDFALL_FILES_MIN_FREE: "0",
};

/** Makes paths for folders that do not exist yet, and are gone after the tests. */
export function useFolders() {
  const root = mkdtempSync(join(tmpdir(), "landfall-files-"));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return () => join(root, randomUUID());
}

/** As if this process had just started with these settings. */
export async function restartWith(env: Record<string, string>) {
  Object.assign(process.env, env);
  resetSettings();
  const store = await openStore(settings().store!);
  Object.assign(inUse, { store, isSeen: undefined, trouble: undefined });
  await doubtStore();
  return store;
}

/** Forgets the files and the store, as in a new installation. */
export const forgetFiles = () =>
  db().$transaction([
    db().$executeRaw`TRUNCATE files, file_totals, store_checks`,
    db().installation.updateMany({ data: { storeUid: null } }),
  ]);

export const fileOf = (jobId: string) => db().file.findFirstOrThrow({ where: { jobId } });

type Content = Buffer | string | ((response: ServerResponse) => void);

/** A provider's host for outputs, and a listener for Landfall's links to them. */
export function useLinks() {
  const hosted = new Map<string, Content>();
  const servers = {} as Record<"provider" | "landfall", Awaited<ReturnType<typeof listenOnLoopback>>>;
  beforeAll(async () => {
    servers.provider = await listenOnLoopback(({ url = "" }, response) => {
      const content = hosted.get(url);
      if (typeof content === "function") content(response);
      else response.writeHead(content === undefined ? 404 : 200).end(content);
    });
    servers.landfall = await listenOnLoopback(
      inTurn(withFiles((_, response) => void response.writeHead(418).end())),
    );
  });
  afterAll(() => Promise.all(Object.values(servers).map((server) => server.close())));

  /** A finished job's webhook, whose one output is hosted until `expire`. */
  function finished(content: Content, type = "video/mp4") {
    const jobId = randomUUID();
    hosted.set(`/${jobId}`, content);
    const artifacts = [{ url: `${servers.provider.url}/${jobId}`, content_type: type }];
    const webhook = sumeJob(jobId, "job.completed", { status: "OK", payload: { artifacts } });
    return { jobId, webhook, expire: () => hosted.delete(`/${jobId}`) };
  }

  async function queue(content: Content, type?: string) {
    const job = finished(content, type);
    await deliver("sume", job.webhook);
    const file = await fileOf(job.jobId);
    const state = async () => (await fileOf(job.jobId)).state;
    return { ...job, id: file.id, key: file.key, url: servers.landfall.url + filePath(file), state };
  }

  async function keep(content: Content, type?: string) {
    const file = await queue(content, type);
    await doDue(copying);
    return file;
  }
  return { finished, queue, keep };
}

export const bytesAt = async (url: string, headers?: Record<string, string>) =>
  Buffer.from(await (await fetch(url, { headers })).arrayBuffer());

/** What a command that runs in this process tells the user. */
export async function toldBy(command: () => Promise<void>): Promise<string> {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  try {
    await command();
    return write.mock.calls.map(([text]) => text).join("");
  } finally {
    write.mockRestore();
  }
}
