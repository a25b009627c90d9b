import { randomUUID } from "node:crypto";
import pg from "pg";
import { v7 } from "uuid";
import { expect, test } from "vitest";
import { applyMigrations, knownMigrations, migrate } from "@/lib/db/migrate";
import { createDatabase, query } from "../support/postgres";

test("an upgrade keeps every audit entry, without a filter's values, and finds each token's owner", async () => {
  const url = await createDatabase("TEMPLATE template0");
  const client = new pg.Client(url);
  await client.connect();
  const released = knownMigrations().filter((name) => name.startsWith("20270102"));
  await applyMigrations(client, released).finally(() => client.end());

  for (const entry of [
    ["delivery.recover_all", "a", "Recover deliveries to acme, globex"],
    ["bulk.cancel", "a", "Recover deliveries to acme, globex"],
    ["job.bulk", "b", "Redeliver jobs"],
    ["destination.create", "2", "Production"],
    ["alert_channel.create", "2", "Pager"],
    ["destination.delete", "2", null],
  ]) {
    await query(
      url,
      "INSERT INTO audit_entries (actor, actor_kind, action, target, target_name, fields) VALUES ('x', 'member', $1, $2, $3, '{}')",
      entry,
    );
  }
  for (const [name, createdBy] of [
    ["script", "first@example.test"],
    ["child", "script"],
    ["grandchild", "child"],
    ["unattended", "LANDFALL_API_TOKEN"],
    ["script", "second@example.test"],
    ["of either", "script"],
  ]) {
    await query(
      url,
      "INSERT INTO api_tokens (id, name, created_by, token_hash, ending, scopes) VALUES ($1, $2, $3, $4, 'abcd', '{admin}')",
      [v7(), name, createdBy, randomUUID()],
    );
  }

  await migrate(url);
  const entries = await query(url, "SELECT * FROM audit_entries ORDER BY id");
  expect(entries).toMatchObject(
    ["Recover deliveries", "Recover deliveries", "Redeliver jobs", "Production", "Pager", "Production"].map(
      (name) => ({ target_name: name, changes: [], effects: [] }),
    ),
  );
  const tokens = await query(url, "SELECT owner FROM api_tokens WHERE revoked_at IS NULL ORDER BY id");
  expect(tokens.map(({ owner }) => owner)).toEqual([
    ...Array(3).fill("first@example.test"),
    null,
    "second@example.test",
    null,
  ]);
});
