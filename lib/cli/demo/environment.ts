import { randomBytes } from "node:crypto";
import { resetSettings } from "@/lib/common/settings";
import { SETTING_NAMES } from "../setting-names";

export interface DemoAccess {
  email: string;
  password: string;
  token: string;
}

const KEPT = new Set(["PORT", "HOST", "LANDFALL_POSTGRES_BIN", "LANDFALL_LOG_LEVEL"]);

/** Shuts out the user's own database, secrets and keys, so that the demo can reach nothing real. */
export function useDemoEnvironment(dataDir: string, port: string | undefined): DemoAccess {
  const access = {
    email: "admin@example.test",
    password: randomBytes(12).toString("base64url"),
    token: randomBytes(24).toString("hex"),
  };
  // Blank and not deleted: Next reads .env again, and fills in whatever is missing.
  for (const name of SETTING_NAMES) if (!KEPT.has(name)) process.env[name] = "";
  Object.assign(process.env, {
    PORT: port ?? (process.env.PORT?.trim() || "0"),
    LANDFALL_DATA_DIR: dataDir,
    LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1",
    // The demo's few megabytes endanger no disk.
    LANDFALL_FILES_MIN_FREE: "200MiB",
    LANDFALL_ADMIN_EMAIL: access.email,
    LANDFALL_ADMIN_PASSWORD: access.password,
    LANDFALL_API_TOKEN: access.token,
    LANDFALL_LOG_LEVEL: process.env.LANDFALL_LOG_LEVEL?.trim() || "error",
    // With NODE_USE_ENV_PROXY, Node has read the proxy variables already, but it rereads this one.
    no_proxy: "*",
  });
  resetSettings();
  return access;
}
