import { spawnSync } from "node:child_process";
import { totalmem } from "node:os";
import { join } from "node:path";
import type { Programs } from "./programs";

const MEGABYTE = 2 ** 20;

/** The commit that opens a new segment fills it with zeros first, which at 16 MB set the p99 of ingest. */
export const WAL_SEGMENTS = "--wal-segsize=4";

/** Sorts by code point, which no system upgrade can change, yet folds the case of non-ASCII letters. */
export function localeOptions(): string[] {
  const locales = String(spawnSync("locale", ["-a"]).stdout).split("\n");
  const unicode = [/^C\.utf-?8$/i, /^en_US\.utf-?8$/i]
    .map((pattern) => locales.find((name) => pattern.test(name)))
    .find(Boolean);
  return ["--encoding=UTF8", "--locale=C", `--lc-ctype=${unicode ?? "C"}`];
}

function supportsLz4({ binDir }: Programs): boolean {
  return /lz4/.test(String(spawnSync(join(binDir, "pg_config"), ["--configure"]).stdout));
}

/** Written to a new cluster's postgresql.conf, where its owner may change them. */
export function initialConfiguration(programs: Programs): string {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const sharedBuffers = Math.min(1024, Math.max(128, Math.floor(memory / 8 / MEGABYTE)));
  return `
# Landfall
shared_buffers = ${sharedBuffers}MB
work_mem = 16MB
maintenance_work_mem = 128MB
max_wal_size = 2GB
checkpoint_timeout = 15min
default_toast_compression = ${supportsLz4(programs) ? "lz4" : "pglz"}
autovacuum_vacuum_scale_factor = 0.05
autovacuum_vacuum_insert_scale_factor = 0.05
log_checkpoints = off
# The details of an error quote rows, which may hold what users sent.
log_error_verbosity = terse
log_min_error_statement = panic
`;
}

/** Given on the command line, which outranks every file: privacy and durability are not up for tuning. */
export const FIXED_OPTIONS = [
  "listen_addresses=",
  "port=5432",
  // Relative to the cluster, so that the length of the data folder's path does not matter.
  "unix_socket_directories=..",
  "unix_socket_permissions=0700",
  "fsync=on",
  "synchronous_commit=on",
].flatMap((option) => ["-c", option]);
