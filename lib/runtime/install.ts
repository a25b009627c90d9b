import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";
import { tell, withProgress } from "./progress";

/** What each package manager calls a program. One that is left out does not have it. */
export interface Packages {
  /** `before` and `after` are shell commands that run as root, to keep the package from starting a server. */
  apt?: { name: string; before?: string; after?: string };
  brew?: string;
  micromamba?: { name: string; prefix: string };
}

/** `command` is what a person would type; `script` is what we run, when that differs. */
type Installer = { tool: string; command: string; script?: string };

const isRoot = () => process.getuid?.() === 0;

export function findOnPath(program: string, moreDirs: string[] = []): string | undefined {
  const dirs = [...(process.env.PATH ?? "").split(delimiter), ...moreDirs];
  return dirs.map((dir) => join(dir, program)).find(existsSync);
}

function aptInstaller({ name, before, after }: NonNullable<Packages["apt"]>): Installer {
  const install = `apt-get install -y --no-install-recommends ${name}`;
  const steps = [before, "apt-get update -qq", `DEBIAN_FRONTEND=noninteractive ${install} -qq`, after];
  const sudo = isRoot() ? "" : "sudo ";
  const script = `${sudo}/bin/sh -c '${steps.filter(Boolean).join("; ")}'`;
  return { tool: "apt-get", command: sudo + install, script };
}

function availableInstallers(packages: Packages): Installer[] {
  const apt = packages.apt && aptInstaller(packages.apt);
  const brew = packages.brew ? { tool: "brew", command: `brew install ${packages.brew}` } : undefined;
  const micromamba = packages.micromamba && {
    tool: "micromamba",
    command: `micromamba create -q -y -p "${packages.micromamba.prefix}" -c conda-forge ${packages.micromamba.name}`,
  };
  // Homebrew refuses root; for anyone else, what needs no sudo comes first.
  return (isRoot() ? [apt, micromamba] : [brew, micromamba, apt])
    .filter((installer) => installer !== undefined)
    .filter(({ tool }) => findOnPath(tool));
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

interface Wanted<Found> {
  label: string;
  find(): Found | undefined;
  packages: Packages;
  /** What the user could do instead, such as "Set DATABASE_URL". */
  alternative?: string;
}

/** Finds a program, installing it if the machine lacks it. It asks first, unless it runs as root or in CI. */
export async function findOrInstall<Found>({
  label,
  find,
  packages,
  alternative,
}: Wanted<Found>): Promise<Found> {
  const found = find();
  if (found) return found;

  const installers = availableInstallers(packages);
  for (const { command, script = command } of installers) {
    if (process.stdin.isTTY) tell(`${label} is not installed.`);
    if (!(await mayRun(command))) break;
    await withProgress(`Installing: ${command}`, () =>
      once(spawn("/bin/sh", ["-c", script], { stdio: ["inherit", 2, 2] }), "exit"),
    );
    const installed = find();
    if (installed) return installed;
  }
  const remedy = installers[0] ? `run: ${installers[0].command}` : "install it with your package manager.";
  throw new Error(
    `${label} is not installed. ${alternative ? `${alternative}, or` : "To get it,"} ${remedy}`,
  );
}
