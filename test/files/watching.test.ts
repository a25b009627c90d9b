import { cpSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { reviewAlerts } from "@/lib/alerts/review";
import { backup } from "@/lib/cli/backup";
import { checkFiles } from "@/lib/cli/check-files";
import { restore } from "@/lib/cli/restore";
import { log } from "@/lib/common/log";
import { resetSettings } from "@/lib/common/settings";
import { copying } from "@/lib/copying/work";
import { closeDb, db } from "@/lib/db/client";
import { CHECK_EVERY_MS, storeStatus } from "@/lib/files/status";
import { inUse } from "@/lib/files/store";
import { checkStore } from "@/lib/files/watch-store";
import { createDatabase, useDatabase } from "../support/database";
import { doDue } from "../support/work";
import { bytesAt, COPYING, fileOf, forgetFiles, restartWith, toldBy, useFolders, useLinks } from "./support";

// Its late write would connect to the database that is being restored, which then counts as in use.
vi.mock("@/lib/sources/secret-matches");

useDatabase(COPYING);
const newFolder = useFolders();
const { keep } = useLinks();

let folder: string;
beforeEach(async () => {
  await forgetFiles();
  folder = newFolder();
  await restartWith({ LANDFALL_FILES: folder, PORT: "1" });
});

test("an instance with another folder says so, copies nothing and marks nothing as missing", async () => {
  const [kept, other] = [await keep("kept"), newFolder()];
  const warn = vi.spyOn(log(), "warn");
  await restartWith({ LANDFALL_FILES: other, PORT: "2" });
  const message = expect.stringContaining(`${other} is not the store that holds Landfall's files.`);
  expect(warn).toHaveBeenCalledWith({ cause: message }, "This instance cannot copy files");
  expect(await storeStatus()).toMatchObject({
    troubles: [{ instance: expect.stringMatching(/:2$/), message }],
  });
  await reviewAlerts();
  expect(await db().alert.findMany({ where: { kind: "files_at_risk" } })).toMatchObject([
    { detail: message },
  ]);

  expect(await (await keep("later")).state()).toBe("waiting");
  expect((await fetch(kept.url)).status).toBe(503);
  await expect(toldBy(checkFiles)).rejects.toThrow(/not the store that the running instance .*:1 uses/);
  expect([await kept.state(), existsSync(other)]).toEqual(["kept", false]);
});

test("the store may be changed while no file is kept, unless another instance uses it", async () => {
  await restartWith({ LANDFALL_FILES: newFolder() });
  expect(inUse).toMatchObject({ isSeen: true, trouble: null });
  await restartWith({ LANDFALL_FILES: newFolder(), PORT: "2" });
  expect(inUse.isSeen).toBe(false);
});

test("check-files goes on with another store, and the files are copied there", async () => {
  const file = await keep("video");
  const store = await restartWith({ LANDFALL_FILES: newFolder() });
  expect(await toldBy(checkFiles)).toContain("Missing: 1 file.");
  await checkStore();
  await doDue(copying);
  expect([await file.state(), await store.size(file.key)]).toEqual(["kept", 5]);
});

test("copying pauses while the store cannot be written, and then resumes", async () => {
  // Permissions would not stop root, but a file in a folder's place stops anyone.
  const blocked = ["sume", "_landfall"].map((name) => join(folder, "_landfall", `incoming-${name}`));
  for (const path of blocked) {
    rmSync(path, { recursive: true, force: true });
    writeFileSync(path, "");
  }
  const file = await keep("video");
  expect((await storeStatus()).pausedBecause).toContain(`The store ${folder} cannot be used: ENOTDIR`);
  expect(await fileOf(file.jobId)).toMatchObject({ state: "waiting", failures: 0 });
  for (const path of blocked) rmSync(path);
  await checkStore();
  expect((await storeStatus()).pausedBecause).toBeNull();
  await db().file.updateMany({ data: { dueAt: null } });
  await doDue(copying);
  expect(await file.state()).toBe("kept");
});

test("what a killed process left of its probe is cleared at the next start", async () => {
  const left = ["probe", "incoming-_landfall/half-written"].map((name) => join(folder, "_landfall", name));
  for (const path of left) writeFileSync(path, "");
  await restartWith({});
  expect(left.filter((path) => existsSync(path))).toEqual([]);
});

test("nothing is written in the place of a volume that is gone", async () => {
  const [earlier, away] = [await keep("earlier"), newFolder()];
  renameSync(folder, away);
  expect(await (await keep("later")).state()).toBe("waiting");
  expect([(await fetch(earlier.url)).status, await earlier.state()]).toEqual([503, "kept"]);
  expect(existsSync(folder)).toBe(false);
  renameSync(away, folder);
  expect(String(await bytesAt(earlier.url))).toBe("earlier");
});

test("a store that hangs is reported, and is not asked again meanwhile", async () => {
  const timers = vi.spyOn(globalThis, "setTimeout");
  let fail!: (error: Error) => void;
  const read = vi
    .spyOn(inUse.store!, "read")
    .mockReturnValueOnce(new Promise((_, reject) => (fail = reject)));
  for (let round = 0; round < 2; round++) {
    timers.mockClear();
    const checked = checkStore();
    timers.mock.calls.find(([, ms]) => ms === CHECK_EVERY_MS)![0]();
    await checked;
    expect((await storeStatus()).pausedBecause).toMatch(/No answer came in time\.$/);
  }
  await vi.waitFor(() => expect(read).toHaveBeenCalledOnce(), 30_000);
  fail(new Error("Stale file handle"));
  await checkStore();
  await checkStore();
  expect(inUse.trouble).toBeNull();
  timers.mockRestore();
});

/** Backs up, and restores into a new database, which this process then uses. */
async function backUpAndRestore(LANDFALL_FILES: string) {
  const file = newFolder();
  const backedUp = await toldBy(() => backup(file, {}));
  Object.assign(process.env, { DATABASE_URL: await createDatabase(), LANDFALL_FILES });
  resetSettings();
  await closeDb();
  return { backedUp, restored: await toldBy(() => restore(file, { force: true })) };
}

test("after a restore without the files, each is copied again, or lost until it is put back", async () => {
  const [live, dead, empty] = [await keep("live"), await keep("dead"), newFolder()];
  dead.expire();
  const { backedUp, restored } = await backUpAndRestore(empty);
  expect(backedUp).toContain(`leaves out 2 files (8 B). To save the files too, run: rclone copy "${folder}"`);
  expect(restored).toContain(`Found 0 files in ${empty}. Missing: 2 files.`);
  expect([await live.state(), await dead.state(), (await storeStatus()).files]).toEqual([
    "waiting",
    "waiting",
    0,
  ]);

  await restartWith({});
  for (let tries = 0; tries < 4; tries++) {
    await db().file.updateMany({ where: { state: "waiting" }, data: { dueAt: null } });
    await doDue(copying);
  }
  expect(String(await bytesAt(live.url))).toBe("live");
  expect(await fileOf(dead.jobId)).toMatchObject({
    state: "failed",
    error: expect.stringMatching(/missing from the store/),
  });

  cpSync(folder, empty, { recursive: true });
  await checkStore();
  expect(inUse.trouble).toBeNull();
  expect(await toldBy(checkFiles)).toContain(`Found 2 files in ${empty}. None is missing.`);
  await doDue(copying);
  expect(String(await bytesAt(dead.url))).toBe("dead");
  expect(await storeStatus()).toMatchObject({ files: 2, bytes: 8 });
});

test("a store that cannot be used does not stop a restore", async () => {
  const [file, notAFolder] = [await keep("video"), newFolder()];
  writeFileSync(notAFolder, "");
  expect((await backUpAndRestore(notAFolder)).restored).toMatch(
    /were not checked\. The store .*ENOTDIR.*\nRestored\./,
  );
  await restartWith({ LANDFALL_FILES: folder });
  expect(inUse.trouble).toMatch(/since the restore\. Run: landfall check-files$/);
  expect(await toldBy(checkFiles)).toContain("None is missing.");
  await checkStore();
  expect([inUse.trouble, await file.state()]).toEqual([null, "kept"]);
});
