import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { SHORT_LIVED } from "./short-lived";

const NODE_FLAGS = process.env.VITEST ? SHORT_LIVED : [];
const COMMAND = join(PACKAGE_ROOT, "dist/cli/main.js");

export type CommandOptions = { env?: Record<string, string | undefined>; cwd?: string; input?: string };

/** The built command as a child process, which sees none of the developer's own settings or `.env`. */
export function spawnCommand(args: string[], { env, cwd = import.meta.dirname, input }: CommandOptions = {}) {
  const child = spawn(process.execPath, [...NODE_FLAGS, COMMAND, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, LANDFALL_FILES: "off", ...env } as any,
  });
  child.stdin.end(input);
  const text = { stdout: "", stderr: "", output: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      text[name] += chunk;
      text.output += chunk;
    });
  }
  const abandon = () => child.kill("SIGKILL");
  process.once("exit", abandon);
  const ended = once(child, "close").then(([code]) => {
    process.off("exit", abandon);
    return { code: code as number | null, ...text };
  });

  /** Resolves with the first match in the output, and fails if the command ends without one. */
  const printed = (pattern: RegExp) =>
    new Promise<RegExpMatchArray>((resolve, reject) => {
      const look = () => {
        const match = text.output.match(pattern);
        if (!match) return;
        for (const stream of [child.stdout, child.stderr]) stream.off("data", look);
        resolve(match);
      };
      for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
      look();
      ended.then(() => reject(new Error(`landfall ${args[0]} ended early:\n${text.output}`)));
    });

  return { child, text, ended, printed };
}

/** Runs the built command to its end: `{code, stdout, stderr, output}`. Call `build()` first. */
export const runCommand = (args: string[], options?: CommandOptions) => spawnCommand(args, options).ended;
