import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import type { Simulator } from "@/lib/simulators/simulator";
import { createDatabase, query } from "../support/postgres";
import { freePort, until } from "../support/waiting";
import type { Target } from "./target";
import { newWebhook } from "./traffic";

async function serving(child: ChildProcess, url: string): Promise<() => Promise<unknown>> {
  process.once("exit", () => child.kill("SIGKILL"));
  await once(child, "spawn");
  await until(() => fetch(url).catch(() => null));
  return () => {
    child.kill("SIGKILL");
    return once(child, "exit");
  };
}

/** The Next app in ./conventional, under `next start`, on a database with Landfall's schema. */
export async function startConventional(sume: Simulator) {
  const databaseUrl = await createDatabase();
  await query(databaseUrl, "INSERT INTO sources (id, slug, provider) VALUES (1, 'sume', 'sume')");
  const next = join(PACKAGE_ROOT, "node_modules/.bin/next");
  const options = {
    cwd: join(import.meta.dirname, "conventional"),
    env: {
      ...process.env,
      NEXT_TELEMETRY_DISABLED: "1",
      DATABASE_URL: databaseUrl,
      SUME_WEBHOOK_SECRET: sume.secret,
    },
  };
  execFileSync(next, ["build"], { ...options, stdio: "pipe" });
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(next, ["start", "-H", "127.0.0.1", "-p", String(port)], {
    ...options,
    stdio: "ignore",
  });
  const webhook = () => newWebhook(sume);
  return {
    stop: await serving(child, url),
    receiver: { url: `${url}/api/webhooks/sume`, webhook, databaseUrl } satisfies Target,
    nothing: { url: `${url}/api/nothing`, webhook } satisfies Target,
  };
}

/**
 * Debian's `webhook`: it checks an HMAC of the body and runs `true`. It stores nothing. One hook answers
 * when its command has run; the other answers first, and under load its commands pile up in memory.
 */
export async function startDebianWebhook(sume: Simulator) {
  const folder = mkdtempSync(join(tmpdir(), "landfall-bench-"));
  const match = {
    type: "payload-hmac-sha256",
    secret: sume.secret,
    parameter: { source: "header", name: "x-signature" },
  };
  const hook = {
    "execute-command": "true",
    "trigger-rule": { match },
    "trigger-rule-mismatch-http-response-code": 401,
  };
  const hooks = [
    { ...hook, id: "runs-first", "include-command-output-in-response": true },
    { ...hook, id: "answers-first" },
  ];
  writeFileSync(join(folder, "hooks.json"), JSON.stringify(hooks));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(
    "webhook",
    ["-hooks", join(folder, "hooks.json"), "-ip", "127.0.0.1", "-port", String(port)],
    { stdio: "ignore" },
  );
  const stop = await serving(child, url)
    .catch((cause) => {
      throw new Error("The benchmark needs Debian's webhook: apt-get install webhook", { cause });
    })
    .finally(() => rmSync(folder, { recursive: true }));

  const target = (id: string): Target => ({
    url: `${url}/hooks/${id}`,
    webhook() {
      const { jobId, body } = newWebhook(sume);
      const signature = createHmac("sha256", sume.secret).update(body).digest("hex");
      return { jobId, body, headers: { "content-type": "application/json", "x-signature": signature } };
    },
  });
  return { stop, runsFirst: target("runs-first"), answersFirst: target("answers-first") };
}
