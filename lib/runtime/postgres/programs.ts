import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import envPaths from "env-paths";
import { settings } from "@/lib/common/settings";

export const OLDEST_MAJOR = 15;

export type Programs = { binDir: string; major: number };

/** Where micromamba is told to install. Root's is outside its home, which the Postgres user cannot enter. */
export function ownInstallDir(): string {
  return process.getuid?.() === 0
    ? "/opt/landfall-postgres"
    : envPaths("landfall-postgres", { suffix: "" }).data;
}

/** Packagers keep versioned programs off the PATH: a parent folder, and how its children's names start. */
const PACKAGED_LOCATIONS = [
  ["/usr/lib/postgresql", ""],
  ["/usr", "pgsql-"],
  ["/opt/homebrew/opt", "postgresql"],
  ["/usr/local/opt", "postgresql"],
  ["/home/linuxbrew/.linuxbrew/opt", "postgresql"],
  ["/Applications/Postgres.app/Contents/Versions", ""],
] as const;

function candidateDirs(): string[] {
  const { postgresBinDir } = settings();
  if (postgresBinDir) return [postgresBinDir];
  const packaged = PACKAGED_LOCATIONS.filter(([parent]) => existsSync(parent)).flatMap(([parent, prefix]) =>
    readdirSync(parent)
      .filter((name) => name.startsWith(prefix))
      .map((name) => join(parent, name, "bin")),
  );
  return [...packaged, join(ownInstallDir(), "bin"), ...(process.env.PATH ?? "").split(delimiter)];
}

/** The installation of exactly `major`, or else the newest, that `account` is able to run. */
export function findPrograms(major?: number, account?: { uid: number; gid: number }): Programs | undefined {
  const binDirs = candidateDirs()
    .filter((dir) => existsSync(join(dir, "postgres")) && existsSync(join(dir, "initdb")))
    .map((dir) => realpathSync(dir));
  return [...new Set(binDirs)]
    .map((binDir) => {
      const options = { ...account, cwd: "/", encoding: "utf8" } as const;
      const { stdout } = spawnSync(join(binDir, "postgres"), ["--version"], options);
      return { binDir, major: Number(stdout?.match(/\) (\d+)/)?.[1]) };
    })
    .filter((programs) => (major ? programs.major === major : programs.major >= OLDEST_MAJOR))
    .sort((a, b) => b.major - a.major)[0];
}
