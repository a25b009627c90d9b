import { build } from "@/scripts/build-steps.js";
import { fetchApiDocument } from "./api-document";
import { type CommandOptions, spawnCommand } from "./command";
import { createDatabase, TEST_SECRET_KEY } from "./postgres";

const TOKEN = "test-token-0123456789abcdef0123456789abcdef";
const ADMIN = { email: "admin@example.test", password: "correct horse battery staple" };

let built: Promise<void> | undefined;

export type Landfall = Awaited<ReturnType<typeof launchLandfall>>;

/**
 * Runs `landfall start` on free loopback ports, by default on a new database. A blank value in `env` unsets a
 * setting; with LANDFALL_DATA_DIR there, it runs its own private Postgres.
 */
export async function launchLandfall(options: CommandOptions & { databaseUrl?: string } = {}) {
  if (/warn|error|silent/i.test(options.env?.LANDFALL_LOG_LEVEL ?? ""))
    throw new Error("The ports are read from the log, so LANDFALL_LOG_LEVEL must be info or debug.");
  built ??= build();
  await built;
  const isPrivate = Boolean(options.env?.LANDFALL_DATA_DIR);
  const databaseUrl = options.databaseUrl ?? (isPrivate ? "" : await createDatabase());
  const env = {
    PORT: "0",
    LANDFALL_WEBHOOK_PORT: "0",
    DATABASE_URL: databaseUrl,
    LANDFALL_SECRET_KEY: isPrivate ? "" : TEST_SECRET_KEY,
    LANDFALL_API_TOKEN: TOKEN,
    LANDFALL_ADMIN_EMAIL: ADMIN.email,
    LANDFALL_ADMIN_PASSWORD: ADMIN.password,
    ...options.env,
  };
  const { child, text, ended, printed } = spawnCommand(["start"], { ...options, env });
  const [line] = await printed(/^\{.*"Listening".*\}$/m);
  const { url, webhookPortUrl }: { url: string; webhookPortUrl: string } = JSON.parse(line);

  let apiDocument: ReturnType<typeof fetchApiDocument> | undefined;

  const endWith = (signal: NodeJS.Signals) => async () => {
    child.kill(signal);
    return (await ended).code;
  };

  return {
    url,
    webhookPortUrl,
    databaseUrl,
    token: TOKEN,
    admin: ADMIN,
    pid: child.pid!,
    output: () => text.output,
    stdout: () => text.stdout,
    /** Resolves with the exit code. */
    stop: endWith("SIGTERM"),
    kill: endWith("SIGKILL"),
    /**
     * Calls the API as an admin, and throws if a JSON reply differs from the OpenAPI document. `path` is under
     * /api/v1 ("/jobs") unless it starts with /api/.
     */
    async api(method: string, path: string, body?: unknown): Promise<{ status: number; body: any }> {
      apiDocument ??= fetchApiDocument(url, TOKEN);
      const { checkReply } = await apiDocument;
      const response = await fetch(url + (path.startsWith("/api/") ? path : `/api/v1${path}`), {
        method,
        headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
        body: body === undefined ? undefined : JSON.stringify(body),
      });
      const isJson = /^application\/json\b/.test(response.headers.get("content-type") ?? "");
      const reply = await response.text();
      if (!isJson || !reply) return { status: response.status, body: reply };
      const json = JSON.parse(reply);
      checkReply(method, response.url, response.status, json);
      return { status: response.status, body: json };
    },
  };
}
