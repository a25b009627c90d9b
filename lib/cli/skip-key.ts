import { spawnSync } from "node:child_process";

const CTRL_C = "\u0003";

/** A background job that touched its terminal would be stopped. Where there is no `ps`, there are no such jobs. */
function isInForeground(): boolean {
  const { status, stdout } = spawnSync("ps", ["-o", "stat=", "-p", String(process.pid)], {
    encoding: "utf8",
  });
  return status !== 0 || stdout.includes("+");
}

/** Calls back when S is pressed, until the returned function is called. Undefined if nobody is at a terminal. */
export function watchSkipKey(onSkip: () => void): (() => void) | undefined {
  if (!process.stderr.isTTY || !process.stdin.isTTY || !isInForeground()) return undefined;
  const { stdin } = process;
  const onKeys = (keys: Buffer) => {
    // In raw mode the terminal sends no signal of its own.
    if (keys.includes(CTRL_C)) process.kill(process.pid, "SIGINT");
    else if (keys.toString().trim().toLowerCase() === "s") onSkip();
  };
  stdin.setRawMode(true).on("data", onKeys).resume();
  return () => void stdin.off("data", onKeys).setRawMode(false).pause();
}
