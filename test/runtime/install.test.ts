import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findOnPath, findOrInstall } from "@/lib/runtime/install";

// The PATH holds only stand-ins for the package managers, which note their calls.
let bin: string;
const calls = () =>
  existsSync(join(bin, "calls")) ? readFileSync(join(bin, "calls"), "utf8").trim().split("\n") : [];
const standIn = (name: string, script = "") =>
  writeFileSync(join(bin, name), `#!/bin/sh\necho ${name} "$@" >> ${bin}/calls\n${script}`, { mode: 0o755 });
const installs = () => `case "$1" in install|create) : > ${bin}/kite;; esac`;
const runAs = (uid: number) => vi.spyOn(process as any, "getuid").mockReturnValue(uid);

const requireKite = () =>
  findOrInstall({
    label: "kite",
    find: () => findOnPath("kite"),
    packages: { apt: { name: "kite", after: "tidy up" }, micromamba: { name: "kite=2", prefix: "/own" } },
  });

beforeEach(() => {
  bin = mkdtempSync(join(tmpdir(), "landfall-install-"));
  vi.stubEnv("PATH", bin).stubEnv("CI", "");
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  standIn("tidy");
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(bin, { recursive: true });
});

test("root installs what is missing, once", async () => {
  runAs(0);
  standIn("apt-get", installs());
  expect([await requireKite(), await requireKite()]).toEqual([join(bin, "kite"), join(bin, "kite")]);
  expect(calls()).toEqual([
    "apt-get update -qq",
    "apt-get install -y --no-install-recommends kite -qq",
    "tidy up",
  ]);
});

test("the next package manager is tried when one fails", async () => {
  runAs(0);
  standIn("apt-get", "exit 100");
  standIn("micromamba", installs());
  await requireKite();
  expect(calls().at(-1)).toBe("micromamba create -q -y -p /own -c conda-forge kite=2");
});

test("anyone else who cannot be asked is told the command, except in CI", async () => {
  runAs(1000);
  standIn("apt-get", installs());
  standIn("sudo", 'exec "$@"');
  await expect(requireKite()).rejects.toThrow("run: sudo apt-get install -y --no-install-recommends kite");
  expect(calls()).toEqual([]);
  vi.stubEnv("CI", "true");
  expect(await requireKite()).toBe(join(bin, "kite"));
  expect(calls()[0]).toMatch(/^sudo /);
});
