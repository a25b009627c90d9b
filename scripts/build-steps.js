// JavaScript, checked by tsc, because Node 20 has to run it before anything is built.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { lock } from "proper-lockfile";

const ROOT = join(import.meta.dirname, "..");
const STAMPS_DIR = join(ROOT, "dist", "stamps");
const REMINDER_MS = 10_000;

/**
 * @typedef {object} Step
 * @property {string} name
 * @property {string} label
 * @property {string[]} inputs Files and folders whose change calls for the step.
 * @property {RegExp} [except]
 * @property {string} output
 * @property {string} [clears] A folder to remove first.
 * @property {[program: string, ...args: string[]]} command
 */

/** @type {Step[]} */
const STEPS = [
  {
    name: "client",
    label: "Generating the database client",
    inputs: ["prisma/schema"],
    output: "lib/db/generated/client.ts",
    command: ["prisma", "generate"],
  },
  {
    name: "command",
    label: "Building the command",
    inputs: ["lib", "prisma/schema", "package.json"],
    output: "dist/cli/main.js",
    clears: "dist/cli",
    command: [
      "esbuild",
      "lib/cli/main.ts",
      ...["--bundle", "--splitting", "--format=esm", "--platform=node", "--target=node20"],
      ...["--packages=external", "--outdir=dist/cli"],
    ],
  },
  {
    name: "dashboard",
    label: "Building the dashboard (needed once, and after each change)",
    inputs: ["app", "components", "lib", "prisma/schema", "next.config.js", "package.json"],
    except: /^lib\/(cli|runtime)\//,
    output: ".next/BUILD_ID",
    command: ["next", "build"],
  },
];

/** @type {(path: string) => string[]} */
function filesUnder(path) {
  const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
  if (!stats || path === "lib/db/generated") return [];
  if (stats.isFile()) return [path];
  return readdirSync(join(ROOT, path)).flatMap((name) => filesUnder(`${path}/${name}`));
}

/** @param {Step} step */
function fingerprint({ inputs, except, command }) {
  const hash = createHash("sha256").update(command.join(" "));
  for (const file of [...inputs, "package-lock.json"].flatMap(filesUnder).sort()) {
    if (!except?.test(file)) hash.update(`${file}\0`).update(readFileSync(join(ROOT, file)));
  }
  return hash.digest("hex");
}

/** @param {Step} step */
function isCurrent(step) {
  const stamp = join(STAMPS_DIR, step.name);
  if (!existsSync(stamp) || !existsSync(join(ROOT, step.output))) return false;
  return readFileSync(stamp, "utf8") === fingerprint(step);
}

/** In a container or in CI, Next makes an empty folder for the settings of its telemetry, even when that is off. */
export function removeStrayCache() {
  try {
    rmdirSync(join(ROOT, "cache"));
  } catch {
    // It is absent, or someone else's.
  }
}

/** @param {Step} step */
async function runQuietly({ label, command: [program, ...args] }) {
  console.error(`${label}...`);
  const path = join(ROOT, "node_modules", ".bin", program);
  if (!existsSync(path)) throw new Error(`${program} is missing: run npm ci --include=dev`);
  const child = spawn(path, args, {
    cwd: ROOT,
    env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" },
    stdio: ["ignore", "pipe", "pipe"],
  });
  /** @type {Buffer[]} */
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => output.push(chunk));
  const startedAt = Date.now();
  const reminder = setInterval(
    () => console.error(`  still working, ${Math.round((Date.now() - startedAt) / 1000)} s`),
    REMINDER_MS,
  );
  const interrupt = () => child.kill();
  process.on("SIGTERM", interrupt);
  try {
    const [code] = await once(child, "close");
    if (code !== 0) throw new Error(`${Buffer.concat(output)}\n${program} ${args[0]} did not finish.`);
  } finally {
    clearInterval(reminder);
    process.off("SIGTERM", interrupt);
    removeStrayCache();
  }
}

/** Runs those of the named steps whose inputs have changed. Callers in other processes wait their turn. */
export async function build(names = STEPS.map(({ name }) => name)) {
  const steps = STEPS.filter(({ name }) => names.includes(name));
  if (steps.every(isCurrent)) return;
  mkdirSync(STAMPS_DIR, { recursive: true });
  const unlock = await lock(STAMPS_DIR, {
    retries: { forever: true, minTimeout: 200, maxTimeout: 200 },
    // A machine too busy to renew the lock in time should still finish its build.
    onCompromised() {},
  });
  try {
    for (const step of steps.filter((step) => !isCurrent(step))) {
      const stamp = fingerprint(step);
      rmSync(join(STAMPS_DIR, step.name), { force: true });
      if (step.clears) rmSync(join(ROOT, step.clears), { recursive: true, force: true });
      await runQuietly(step);
      writeFileSync(join(STAMPS_DIR, step.name), stamp);
    }
  } finally {
    await unlock().catch(() => {});
  }
}

/** @param {Error} error */
export function exitWith(error) {
  console.error(error.message);
  process.exit(1);
}
