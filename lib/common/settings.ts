import { isIP, isIPv6 } from "node:net";
import { join } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { databaseUrlSchema } from "./database-url";
import { bucketVariables, fileSettings, resolveFolder } from "./file-settings";
import { originSchema } from "./origin";
import { processWide } from "./process-wide";
import { proxyVariables } from "./proxy-variables";
import { emailAddress, flag, word } from "./schemas";
import { isQuoted, keyText, QUOTES_RULE } from "./secret-text";

const PORT_RULE = "must be a whole number from 0 to 65535";
const port = z.string().regex(/^\d+$/, PORT_RULE).transform(Number).pipe(z.number().max(65535, PORT_RULE));

const CONNECTIONS_RULE = "must be a whole number from 6 to 200";
const connections = z
  .string()
  .regex(/^\d+$/, CONNECTIONS_RULE)
  .transform(Number)
  .pipe(z.number().min(6, CONNECTIONS_RULE).max(200, CONNECTIONS_RULE));

const host = z
  .string()
  .transform((text) => text.replace(/^\[(.*)\]$/, "$1").toLowerCase())
  .refine(
    (text) => isIP(text) !== 0 || z.regexes.hostname.test(text),
    "must be an address or a host name, such as 127.0.0.1 or 0.0.0.0, with no scheme or port",
  );

const LENGTH_RULE = "must have 32 or more characters (try: openssl rand -hex 32)";

const folder = z.string().transform(resolveFolder);

const environmentSchema = z.object({
  PORT: port.default(3000),
  HOST: host.default("127.0.0.1"),
  LANDFALL_WEBHOOK_PORT: port.optional(),
  LANDFALL_WEBHOOK_HOST: host.optional(),
  DATABASE_URL: databaseUrlSchema.optional(),
  LANDFALL_DB_CONNECTIONS: connections.default(12),
  LANDFALL_DATA_DIR: folder.optional(),
  LANDFALL_POSTGRES_BIN: folder.optional(),
  LANDFALL_SECRET_KEY: z.string().min(32, LENGTH_RULE).optional(),
  LANDFALL_PUBLIC_URL: originSchema.optional(),
  LANDFALL_DASHBOARD_URL: originSchema.optional(),
  LANDFALL_TRUST_PROXY: flag.default(false),
  LANDFALL_ADMIN_EMAIL: emailAddress.optional(),
  LANDFALL_ADMIN_PASSWORD: z.string().optional(),
  LANDFALL_API_TOKEN: keyText.min(32, LENGTH_RULE).optional(),
  LANDFALL_ROLE: word(["all", "web", "worker"]).default("all"),
  LANDFALL_LOG_LEVEL: word(["debug", "info", "warn", "error", "silent"]).default("info"),
  ...fileSettings,
  ...proxyVariables.shape,
});

/** Values are never repeated in a message, since several are secrets. */
function readEnvironment<Schema extends z.ZodObject>(schema: Schema, prefix = ""): z.output<Schema> {
  const values = Object.keys(schema.shape).map((name) => [
    name,
    process.env[prefix + name]?.trim() || undefined,
  ]);
  // Data may have been encrypted under a key with its quotes, so the key is judged once the database is open.
  const quoted = values.find(([name, value = ""]) => name !== "LANDFALL_SECRET_KEY" && isQuoted(value));
  if (quoted) throw new Error(`${prefix}${quoted[0]} ${QUOTES_RULE}.`);
  const parsed = schema.safeParse(Object.fromEntries(values));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${prefix}${String(issue.path[0])} ${issue.message}`);
  throw new Error(`${[...new Set(problems)].join("; ")}.`);
}

function defaultDataDir(): string {
  if (process.getuid?.() !== 0) return envPaths("landfall", { suffix: "" }).data;
  return join(process.platform === "darwin" ? "/Library/Application Support" : "/var/lib", "landfall");
}

/** How a program on this machine reaches a listener. */
export function listenerUrl(host: string, port: number): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

function readSettings() {
  const env = readEnvironment(environmentSchema);
  const dataDir = env.LANDFALL_DATA_DIR ?? defaultDataDir();
  const store = env.LANDFALL_FILES ?? { folder: join(dataDir, "files") };
  return {
    port: env.PORT,
    host: env.HOST,
    webhookPort: env.LANDFALL_WEBHOOK_PORT,
    webhookHost: env.LANDFALL_WEBHOOK_HOST ?? env.HOST,
    databaseUrl: env.DATABASE_URL,
    dbConnections: env.LANDFALL_DB_CONNECTIONS,
    dataDir,
    /** Null when copying is off. */
    store: store === "off" ? null : store,
    privateFileHosts: env.LANDFALL_FILES_PRIVATE_HOSTS,
    maxFileBytes: env.LANDFALL_FILES_MAX_SIZE,
    minFree: env.LANDFALL_FILES_MIN_FREE,
    postgresBinDir: env.LANDFALL_POSTGRES_BIN,
    secretKey: env.LANDFALL_SECRET_KEY,
    publicUrl: env.LANDFALL_PUBLIC_URL,
    dashboardUrl: env.LANDFALL_DASHBOARD_URL,
    trustProxy: env.LANDFALL_TRUST_PROXY,
    adminEmail: env.LANDFALL_ADMIN_EMAIL,
    adminPassword: env.LANDFALL_ADMIN_PASSWORD,
    apiToken: env.LANDFALL_API_TOKEN,
    role: env.LANDFALL_ROLE,
    logLevel: env.LANDFALL_LOG_LEVEL,
    localUrl: listenerUrl(env.HOST, env.PORT),
  };
}

type Settings = ReturnType<typeof readSettings>;

const cache = processWide("settings", (): { current?: Settings } => ({}));

export function settings(): Settings {
  cache.current ??= readSettings();
  return cache.current;
}

/** Call after changing `process.env`. */
export function resetSettings(): void {
  cache.current = undefined;
}

/** Apart from the rest, since `send` and `listen` need these where the other names may be an app's. */
export const proxySettings = () => readEnvironment(proxyVariables);

/** Apart from the rest, since these may be another program's unless the store is a bucket. */
export const bucketEnvironment = () => readEnvironment(bucketVariables);

const sourceSchema = z.object({
  WEBHOOK_SECRET: z.string().default(""),
  API_KEY: keyText.optional(),
  API_URL: originSchema.optional(),
});

export function settingNames(sourcePrefixes: string[]): string[] {
  const fields = Object.keys(sourceSchema.shape);
  return [
    ...Object.keys(environmentSchema.shape),
    ...sourcePrefixes.flatMap((prefix) => fields.map((field) => `${prefix}_${field}`)),
  ];
}

/** What the environment says about a built-in source; `prefix` is SUME, say. */
export function sourceEnvironment(prefix: string): { secrets: string[]; apiKey?: string; apiUrl?: string } {
  const env = readEnvironment(sourceSchema, `${prefix}_`);
  const secrets = env.WEBHOOK_SECRET.split(",").map((secret) => secret.trim());
  return { secrets: [...new Set(secrets.filter(Boolean))], apiKey: env.API_KEY, apiUrl: env.API_URL };
}

/** Where providers send webhooks, and apps fetch files. */
export function publicOrigin(): string {
  const { publicUrl, webhookHost, webhookPort, localUrl } = settings();
  return publicUrl ?? (webhookPort ? listenerUrl(webhookHost, webhookPort) : localUrl);
}

/** The URL to give a provider. */
export const webhookUrl = (slug: string) => `${publicOrigin()}/api/webhooks/${slug}`;

/** An absolute link to a page; `path` starts with a slash. */
export function dashboardLink(path: string): string {
  const { dashboardUrl, publicUrl, webhookPort, localUrl } = settings();
  // With a webhook-only port, the public URL most likely leads there, where there are no pages.
  return `${dashboardUrl ?? (webhookPort === undefined ? publicUrl : undefined) ?? localUrl}${path}`;
}
