import { resetSettings, settings } from "@/lib/common/settings";
import { closeDb, db } from "@/lib/db/client";
import { withClient } from "@/lib/db/connection";
import { privateDisk } from "@/lib/db/disk";
import { checkSecretKey } from "@/lib/sources/prepare";
import { FolderInUseError } from "./data-folder";
import { prepareOutsideDatabase } from "./outside-database";
import { hasCluster, privateDatabaseUrl, startPrivatePostgres } from "./postgres/cluster";
import { keyFileIn, readKeyFile, writeKeyFile } from "./secret-key";

type OpenDatabase = { url: string; close(): Promise<void> };

/** Reaches the database at DATABASE_URL, or else starts the private one. */
export async function openDatabase(report?: (message: string) => void): Promise<OpenDatabase> {
  const { databaseUrl, dataDir } = settings();
  if (databaseUrl) return { url: await prepareOutsideDatabase(databaseUrl), close: async () => {} };
  const { url, stop } = await startPrivatePostgres(dataDir, report);
  privateDisk.folder = dataDir;
  return { url, close: stop };
}

async function borrowDatabase(): Promise<OpenDatabase> {
  const { databaseUrl, dataDir } = settings();
  if (!databaseUrl && !hasCluster(dataDir)) {
    throw new Error(
      `There is no Landfall data in ${dataDir}: set LANDFALL_DATA_DIR or DATABASE_URL as you do for \`landfall start\`.`,
    );
  }
  return openDatabase().catch((error) => {
    if (!(error instanceof FolderInUseError)) throw error;
    return { url: privateDatabaseUrl(dataDir), close: async () => {} };
  });
}

/** The key that the settings give, if any: an outside database is shared, so its key cannot come from a file here. */
export function configuredKey(): string | undefined {
  const { secretKey, databaseUrl, dataDir } = settings();
  return secretKey ?? (databaseUrl ? undefined : readKeyFile(dataDir));
}

export function requireKeyForOutsideDatabase(): void {
  if (settings().databaseUrl && !settings().secretKey) {
    throw new Error(
      "LANDFALL_SECRET_KEY is required with DATABASE_URL: make one with `openssl rand -hex 32`, and keep it.",
    );
  }
}

async function createKey(dataDir: string): Promise<string> {
  if (await db().installation.count()) {
    throw new Error(
      `${keyFileIn(dataDir)} is missing: set LANDFALL_SECRET_KEY to the key that this data was set up with.`,
    );
  }
  return writeKeyFile(dataDir);
}

/** Makes a migrated database and its key known to the rest of the process, Next's bundle included. */
export async function adoptDatabase({ url }: OpenDatabase): Promise<string> {
  requireKeyForOutsideDatabase();
  const configured = configuredKey();
  process.env.DATABASE_URL = url;
  resetSettings();
  const key = configured ?? (await createKey(settings().dataDir));
  process.env.LANDFALL_SECRET_KEY = key;
  resetSettings();
  await checkSecretKey();
  return key;
}

/** For commands that work on existing data, whether or not Landfall is running. */
export async function withExistingData(work: (data: { url: string; secretKey: string }) => Promise<void>) {
  const database = await borrowDatabase();
  try {
    const { rows } = await withClient(database.url, (client) =>
      client.query("SELECT to_regclass('installation') AS found"),
    );
    if (!rows[0].found) throw new Error("Landfall has never started on this database.");
    await work({ url: database.url, secretKey: await adoptDatabase(database) });
  } finally {
    await closeDb();
    await database.close();
  }
}
