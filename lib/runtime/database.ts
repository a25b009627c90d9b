import pg from "pg";
import { resetSettings, settings } from "@/lib/common/settings";
import { closeDb, db } from "@/lib/db/client";
import { checkSecretKey } from "@/lib/sources/prepare";
import { FolderInUseError } from "./data-folder";
import { hasCluster, privateDatabaseUrl, startPrivatePostgres } from "./postgres/cluster";
import { OLDEST_MAJOR } from "./postgres/programs";
import { keyFileIn, readKeyFile, writeKeyFile } from "./secret-key";

const CONNECT_TIMEOUT_MS = 5000;

type OpenDatabase = { url: string; close(): Promise<void> };

/** The caller ends the client. */
export async function connectTo(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  // A lost connection also fails the query in flight, which is where it is reported.
  client.on("error", () => {});
  await client.connect().catch((cause: NodeJS.ErrnoException) => {
    const where = `${client.host}:${client.port}/${client.database}`;
    throw new Error(
      `Cannot connect to the database at ${where} (DATABASE_URL): ${cause.message || cause.code}`,
      {
        cause,
      },
    );
  });
  return client;
}

async function checkSuitable(url: string): Promise<void> {
  const client = await connectTo(url);
  try {
    const { rows } = await client.query(
      `SELECT current_setting('server_version_num')::int / 10000 AS major, pg_is_in_recovery() AS standby,
              current_setting('server_encoding') AS encoding,
              to_regclass('installation') IS NULL AND NOT has_database_privilege(current_database(), 'CREATE') AS denied`,
    );
    const { major, encoding, standby, denied } = rows[0];
    const problem =
      (major < OLDEST_MAJOR && `runs PostgreSQL ${major}, and Landfall needs ${OLDEST_MAJOR} or newer`) ||
      (standby && "is a read-only standby: use the primary") ||
      (denied && "does not let this user set it up: run ALTER DATABASE its_name OWNER TO that_user") ||
      (encoding !== "UTF8" &&
        `has the encoding ${encoding}: make one with CREATE DATABASE landfall ENCODING 'UTF8' TEMPLATE template0`);
    if (problem) throw new Error(`The database at DATABASE_URL ${problem}.`);
  } finally {
    await client.end();
  }
}

/** Reaches the database at DATABASE_URL, or else starts the private one. */
export async function openDatabase(report?: (message: string) => void): Promise<OpenDatabase> {
  const { databaseUrl, dataDir } = settings();
  if (databaseUrl) {
    await checkSuitable(databaseUrl);
    return { url: databaseUrl, close: async () => {} };
  }
  const { url, stop } = await startPrivatePostgres(dataDir, report);
  return { url, close: stop };
}

async function borrowDatabase(): Promise<OpenDatabase> {
  const { databaseUrl, dataDir } = settings();
  if (!databaseUrl && !hasCluster(dataDir)) {
    throw new Error(
      `There is no Landfall data in ${dataDir}: set LANDFALL_DATA_DIR or DATABASE_URL as for the start.`,
    );
  }
  return openDatabase().catch((error) => {
    if (!(error instanceof FolderInUseError)) throw error;
    return { url: privateDatabaseUrl(dataDir), close: async () => {} };
  });
}

/** The key that the settings give, if any: an outside database is shared, so its key cannot come from a file here. */
function configuredKey(): string | undefined {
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
    const client = await connectTo(database.url);
    const { rows } = await client
      .query("SELECT to_regclass('installation') AS found")
      .finally(() => client.end());
    if (!rows[0].found) throw new Error("Landfall has never started on this database.");
    await work({ url: database.url, secretKey: await adoptDatabase(database) });
  } finally {
    await closeDb();
    await database.close();
  }
}
