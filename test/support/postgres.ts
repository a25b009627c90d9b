import { randomBytes } from "node:crypto";
import pg from "pg";

export const TEST_SECRET_KEY = "test-key-0123456789abcdef0123456789abcdef";

/** Runs one statement on a connection of its own, and returns the rows. */
export async function query(databaseUrl: string, sql: string, values?: unknown[]): Promise<any[]> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** A new database on the run's Postgres: migrated, unless `options` (as for CREATE DATABASE) say otherwise. */
export async function createDatabase(options = "TEMPLATE migrated"): Promise<string> {
  const serverUrl = process.env.TEST_POSTGRES_URL!;
  const name = `test_${randomBytes(6).toString("hex")}`;
  await query(serverUrl, `CREATE DATABASE ${name} ${options}`);
  return serverUrl.replace("/postgres?", `/${name}?`);
}
