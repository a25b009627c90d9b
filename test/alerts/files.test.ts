import { expect, test } from "vitest";
import { reviewAlerts } from "@/lib/alerts/review";
import { copyFiles } from "@/lib/copying/actions";
import { db } from "@/lib/db/client";
import { checkStore } from "@/lib/files/watch-store";
import {
  answer,
  copyWhatIsDue,
  inSeconds,
  newSource,
  openrouterVideo,
  retryNow,
  send,
  setSetting,
  startHost,
  sumeJob,
  useCopying,
} from "../copying/support";

useCopying();

async function alertsAfter(minutes: number) {
  await reviewAlerts(Date.now() + minutes * 60_000);
  return db().alert.findMany({ where: { kind: "files_at_risk", clearedAt: null } });
}

const saying = (words: string, path: string) => [
  { detail: expect.stringContaining(words), path: expect.stringContaining(path) },
];

test("ordinary traffic starts no alert: a short queue, a retry, or a link that had already expired", async () => {
  const { url, routes } = await startHost({ "/busy": answer(503), "/gone": answer(404) });
  const source = await newSource("openrouter");
  for (const [id, seconds] of Object.entries({ busy: 3600, plain: 3600, gone: -60 }))
    await send(source, openrouterVideo(id, { urls: [`${url}/${id}`], expires_at: inSeconds(seconds) }));
  expect(await alertsAfter(0)).toEqual([]);
  await copyWhatIsDue();
  expect(await alertsAfter(0.5)).toEqual([]);
  delete routes["/busy"];
  await retryNow();
  expect(await alertsAfter(45)).toEqual([]);
});

test.each([
  [503, "waiting"],
  [403, "lost"],
])("a host that keeps answering %i starts it, and the copy clears it", async (status, filter) => {
  const { url, routes } = await startHost({ "/a": answer(status) });
  await send(await newSource(), sumeJob("job", `${url}/a`));
  await retryNow(4);
  expect(await alertsAfter(3)).toMatchObject(saying(`answered ${status}`, `files=${filter}`));
  delete routes["/a"];
  await retryNow();
  expect(await alertsAfter(4)).toEqual([]);
});

test("a file that has had no turn starts it half an hour before its link may expire", async () => {
  await send(await newSource(), sumeJob("job", (await startHost()).url));
  expect(await alertsAfter(25)).toEqual([]);
  expect(await alertsAfter(31)).toMatchObject(saying("half an hour", "files=waiting"));
  await copyWhatIsDue();
  expect(await alertsAfter(32)).toEqual([]);
});

test("a file that a setting refuses starts it at once", async () => {
  setSetting("LANDFALL_FILES_MAX_SIZE", "2B");
  const source = await newSource();
  await send(source, sumeJob("job", `${(await startHost()).url}/large`));
  await copyWhatIsDue();
  expect(await alertsAfter(0)).toMatchObject(saying("LANDFALL_FILES_MAX_SIZE", "files=lost"));
  setSetting("LANDFALL_FILES_MAX_SIZE", "1MB");
  await copyFiles(source.slug, "job");
  await copyWhatIsDue();
  expect(await alertsAfter(1)).toEqual([]);
});

test("a store with no room starts it before any file waits", async () => {
  setSetting("LANDFALL_FILES_MIN_FREE", "100%");
  await checkStore();
  expect(await alertsAfter(0)).toMatchObject(saying("LANDFALL_FILES_MIN_FREE", "/settings/retention"));
  setSetting("LANDFALL_FILES_MIN_FREE", "0");
  await checkStore();
  expect(await alertsAfter(1)).toEqual([]);
});
