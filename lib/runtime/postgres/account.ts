import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";

export type Account = { uid: number; gid: number };

function lookUp(user: string): Account | undefined {
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(spawnSync("id", [flag, user]).stdout));
  return uid && gid ? { uid, gid } : undefined;
}

/** Postgres refuses to run as root, so root lends `home` to its present owner or to an unprivileged user. */
export function accountFor(home: string): Account | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const owner = existsSync(home) ? statSync(home).uid : 0;
  const account = (owner ? lookUp(String(owner)) : undefined) ?? lookUp("postgres") ?? lookUp("nobody");
  if (!account) throw new Error("Postgres cannot run as root, and there is no user `postgres` or `nobody`.");
  return account;
}

export function prepareHome(home: string, account: Account | undefined): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (account && statSync(home).uid !== account.uid) {
    execFileSync("chown", ["-R", `${account.uid}:${account.gid}`, home]);
  }
}

/**
 * Runs a Postgres program on a cluster inside `home`. Another account may be unable to enter the folders above
 * it (root's home, say). It then gets `home` as an open descriptor, which Linux lets it use as a path, so
 * nobody's permissions have to be loosened.
 */
export function spawnOnCluster(
  program: string,
  args: string[],
  where: { home: string; cluster: string; account?: Account; logFile: string },
): ChildProcess {
  const output = openSync(where.logFile, "a", 0o600);
  const home = openSync(where.home, "r");
  const homePath = where.account && process.platform === "linux" ? "/proc/self/fd/3" : where.home;
  try {
    return spawn(program, ["-D", `${homePath}/${where.cluster}`, ...args], {
      ...where.account,
      cwd: "/",
      // Neither our secrets nor the user's PG* variables are its business.
      env: {
        PATH: process.env.PATH,
        LC_ALL: "C",
        TZ: "UTC",
      } as Partial<NodeJS.ProcessEnv> as NodeJS.ProcessEnv,
      stdio: ["ignore", output, output, home],
      // Ctrl-C goes to the whole process group, and Postgres must outlast the requests in flight.
      detached: true,
    });
  } finally {
    closeSync(output);
    closeSync(home);
  }
}
