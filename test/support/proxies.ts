import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { vi } from "vitest";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { type Program, pathOf } from "./programs";
import { freePort } from "./waiting";

/** Runs a program from a configuration file, until it listens on the free port that it was given. */
async function startProgram(
  [program, ...args]: [Program, ...string[]],
  configure: (port: number, folder: string) => string,
) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), "landfall-proxy-"));
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, "config"), configure(port, folder));

  const child = spawn(pathOf(program), [...args, join(folder, "config")], { env: {} as any });
  let output = "";
  child.stderr.on("data", (chunk) => (output += chunk));
  const exited = once(child, "exit");
  await vi.waitFor(async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect").catch(() =>
      Promise.reject(new Error(`${program} did not start: ${output}`)),
    );
    socket.destroy();
  }, 20_000);

  async function stop() {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true });
  }
  return { port, stop };
}

/** PgBouncer in transaction mode, with fewer connections than its clients want, in front of a test database. */
export async function startPgBouncer(databaseUrl: string) {
  const { pathname, searchParams } = new URL(databaseUrl);
  // PgBouncer will not run as root, and no other user may open the test cluster's socket.
  const bridge = createServer((socket) =>
    pipeline(socket, connect(`${searchParams.get("host")}/.s.PGSQL.5432`), socket, () => {}),
  ).unref();
  await once(bridge.listen(0, "127.0.0.1"), "listening");
  const bridgePort = (bridge.address() as AddressInfo).port;
  const { port, stop } = await startProgram(
    ["pgbouncer", ...(process.getuid?.() === 0 ? ["--user=nobody"] : [])],
    (port) => `
[databases]
landfall = host=127.0.0.1 port=${bridgePort} dbname=${pathname.slice(1)} user=landfall
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
`,
  );
  return {
    url: `postgresql://landfall@127.0.0.1:${port}/landfall`,
    stop: () => stop().then(() => bridge.close()),
  };
}

/** nginx with the server block from the installation page, less its TLS. */
export async function startDocumentedNginx(webhookPortUrl: string) {
  const block = readFileSync(join(PACKAGE_ROOT, "docs/install.md"), "utf8").match(/```nginx\n(.*?)```/s)![1]!;
  const { port, stop } = await startProgram(["nginx", "-e", "stderr", "-c"], (port, folder) => {
    const server = block
      .replace("443 ssl", `127.0.0.1:${port}`)
      .replace(/^\s*ssl_.*$/gm, "")
      .replaceAll("http://127.0.0.1:3001", webhookPortUrl);
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
      (use) => `${use}_temp_path ${folder}/${use};`,
    );
    return `daemon off; master_process off; pid ${folder}/pid; events {}
      http { access_log off; ${scratch.join(" ")} ${server} }`;
  });
  return { url: `http://127.0.0.1:${port}`, stop };
}
