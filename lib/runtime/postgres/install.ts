import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";
import { settings } from "@/lib/common/settings";
import { tell, withProgress } from "../progress";
import type { Account } from "./account";
import { findPrograms, OLDEST_MAJOR, ownInstallDir, type Programs } from "./programs";

const NEW_INSTALL_MAJOR = 17;

/** `command` is what a person would type; `script` is what we run, when that differs. */
type Installer = { tool: string; command: string; script?: string };

const isRoot = () => process.getuid?.() === 0;
const onPath = (tool: string) =>
  (process.env.PATH ?? "").split(delimiter).some((dir) => existsSync(join(dir, tool)));

function aptInstaller(major?: number): Installer {
  const install = `apt-get install -y --no-install-recommends postgresql${major ? `-${major}` : ""}`;
  // Left alone, Debian's package also creates and starts a system-wide server, which nobody asked for.
  const override = "/etc/postgresql-common/createcluster.d/landfall.conf";
  const steps = [
    `mkdir -p $(dirname ${override})`,
    `echo create_main_cluster = false > ${override}`,
    "apt-get update -qq",
    `DEBIAN_FRONTEND=noninteractive ${install} -qq`,
    `rm ${override}`,
  ];
  const sudo = isRoot() ? "" : "sudo ";
  return { tool: "apt-get", command: sudo + install, script: `${sudo}sh -c '${steps.join("; ")}'` };
}

function availableInstallers(major?: number): Installer[] {
  const version = major ?? NEW_INSTALL_MAJOR;
  const brew = { tool: "brew", command: `brew install postgresql@${version}` };
  const micromamba = {
    tool: "micromamba",
    command: `micromamba create -q -y -p "${ownInstallDir()}" -c conda-forge postgresql=${version}`,
  };
  // Homebrew refuses root; for anyone else, what needs no sudo comes first.
  const installers = isRoot() ? [aptInstaller(major), micromamba] : [brew, micromamba, aptInstaller(major)];
  return installers.filter(({ tool }) => onPath(tool));
}

async function mayRun(command: string): Promise<boolean> {
  if (isRoot() || /^(1|true)$/i.test(process.env.CI ?? "")) return true;
  if (!process.stdin.isTTY) return false;
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^(y|yes|)$/i.test((await prompt.question(`Install it with \`${command}\`? [Y/n] `)).trim());
  } finally {
    prompt.close();
  }
}

/** Finds the Postgres programs, installing them if the machine has none. A cluster needs its own `major`. */
export async function requirePrograms(major?: number, account?: Account): Promise<Programs> {
  const found = findPrograms(major, account);
  if (found) return found;

  const wanted = major
    ? `PostgreSQL ${major}, which made the data folder's cluster,`
    : `PostgreSQL ${OLDEST_MAJOR} or newer`;
  const { postgresBinDir } = settings();
  if (postgresBinDir)
    throw new Error(`${wanted} cannot be run from LANDFALL_POSTGRES_BIN (${postgresBinDir}).`);

  const installers = availableInstallers(major);
  for (const { command, script = command } of installers) {
    if (process.stdin.isTTY) tell(`${wanted} is not installed.`);
    if (!(await mayRun(command))) break;
    await withProgress(`Installing PostgreSQL: ${command}`, () =>
      once(spawn("/bin/sh", ["-c", script], { stdio: ["inherit", process.stderr, process.stderr] }), "exit"),
    );
    const installed = findPrograms(major, account);
    if (installed) return installed;
  }
  const remedy = installers[0]
    ? `run: ${installers[0].command}`
    : "install it: https://www.postgresql.org/download/";
  throw new Error(`${wanted} is not installed. Set DATABASE_URL, or ${remedy}`);
}
