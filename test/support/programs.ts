import { join } from "node:path";
import envPaths from "env-paths";
import { findOnPath, findOrInstall, type Packages } from "@/lib/runtime/install";

const BROWSERS = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "Google Chrome",
];
const MINIO_PREFIX = join(envPaths("landfall-tests", { suffix: "" }).cache, "minio");
const MORE_DIRS = ["/usr/sbin", join(MINIO_PREFIX, "bin"), "/Applications/Google Chrome.app/Contents/MacOS"];

/** The tests run a copy of their own, so the system-wide server that Debian's package starts is stopped again. */
const server = (name: string): Packages => ({
  apt: { name, after: `systemctl disable --now ${name} 2>/dev/null` },
  brew: name,
});

/** What the tests run besides Node and Postgres. */
const PROGRAMS = {
  // It takes a third less processor time than the whole browser.
  chromium: { apt: { name: "chromium-headless-shell" }, brew: "--cask google-chrome" },
  nginx: server("nginx"),
  pgbouncer: server("pgbouncer"),
  minio: { brew: "minio", micromamba: { name: "minio-server", prefix: MINIO_PREFIX } },
  rclone: { apt: { name: "rclone" }, brew: "rclone" },
  openssl: { apt: { name: "openssl" }, brew: "openssl" },
  curl: { apt: { name: "curl" }, brew: "curl" },
} satisfies Record<string, Packages>;

export type Program = keyof typeof PROGRAMS;

function find(program: Program): string | undefined {
  if (program === "chromium" && process.env.CHROMIUM_PATH) return process.env.CHROMIUM_PATH;
  return (program === "chromium" ? BROWSERS : [program])
    .map((name) => findOnPath(name, MORE_DIRS))
    .find(Boolean);
}

export function pathOf(program: Program): string {
  const path = find(program);
  if (!path) throw new Error(`This test needs ${program}, which \`npm test\` installs.`);
  return path;
}

export async function installPrograms(): Promise<void> {
  for (const [label, packages] of Object.entries(PROGRAMS)) {
    const alternative =
      label === "chromium"
        ? "Set CHROMIUM_PATH"
        : label === "minio"
          ? "Install micromamba, which can fetch it"
          : undefined;
    await findOrInstall({ label, find: () => find(label as Program), packages, alternative });
  }
}
