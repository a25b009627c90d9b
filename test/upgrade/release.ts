import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import type { ProviderName } from "@/lib/providers/registry";
import { startPrivatePostgres } from "@/lib/runtime/postgres/cluster";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { query } from "../support/postgres";

const file = (name: string) => join(import.meta.dirname, "0.1.0", name);
const unzip = (name: string) => String(gunzipSync(readFileSync(file(name))));

export const BACKUP = file("backup.gz");
/** The passwords, tokens, secrets and ids that the release's user knew. */
export const known = JSON.parse(readFileSync(file("known.json"), "utf8"));
/** What the release's API answered, by path, and each delivery's body in base64. */
export const recorded: { replies: Record<string, any>; bodies: Record<string, string> } = JSON.parse(
  unzip("replies.json.gz"),
);

export async function loadDump(url: string): Promise<void> {
  await query(url, unzip("database.sql.gz"));
  // The outcome feed stores transaction ids, which the original cluster had left behind it.
  await query(
    url,
    `DO $$ BEGIN WHILE txid_current() <= (SELECT max(xid) FROM outcome_changes) LOOP COMMIT; END LOOP; END $$`,
  );
}

/** The release's data folder, in a cluster of whichever major version this machine has. */
export async function layOutDataFolder(dataDir: string): Promise<void> {
  const postgres = await startPrivatePostgres(dataDir);
  await loadDump(postgres.url).finally(postgres.stop);
  copyFileSync(file("secret-key"), join(dataDir, "secret-key"));
  chmodSync(join(dataDir, "secret-key"), 0o600);
}

/** The providers and the app that the data names, and the environment that leads a Landfall to them. */
export async function startSurroundings() {
  const app = await SimulatedApp.start();
  const ports: Record<string, number> = { "app.invalid": Number(new URL(app.url).port) };
  const simulators = {} as Record<ProviderName, Simulator>;
  for (const name of Object.keys(known.providers) as ProviderName[]) {
    simulators[name] = Object.assign(await Simulator.start(name), known.providers[name]);
    ports[`${name}.invalid`] = Number(new URL(simulators[name].url).port);
    Object.defineProperty(simulators[name], "url", { value: `http://${name}.invalid` });
  }
  return {
    app,
    simulators,
    env: {
      NODE_OPTIONS: `--import=${pathToFileURL(join(import.meta.dirname, "stand-in-hosts.mjs"))}`,
      STAND_IN_HOSTS: JSON.stringify(ports),
      OPENROUTER_WEBHOOK_SECRET: known.providers.openrouter.secret,
    },
    close: () => Promise.all([app, ...Object.values(simulators)].map((server) => server.close())),
  };
}
