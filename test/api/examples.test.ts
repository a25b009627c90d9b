import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { curlExample } from "@/components/api-reference/curl-example";
import { resolveReferences } from "@/components/api-reference/resolve-references";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { type Landfall, launchLandfall } from "../support/landfall";
import { addMember, call } from "../support/sign-in";

const folder = mkdtempSync(join(tmpdir(), "landfall-files-"));

let landfall: Landfall;
let sim: Simulator;
let keyed: Simulator;
let app: SimulatedApp;
beforeAll(async () => {
  landfall = await launchLandfall({
    env: { LANDFALL_FILES: folder, LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1", LANDFALL_FILES_MIN_FREE: "0" },
  });
  sim = await Simulator.start("sume", { webhookUrl: `${landfall.url}/api/webhooks/studio` });
  keyed = await Simulator.start("openrouter", { webhookUrl: `${landfall.url}/api/webhooks/keyed` });
  app = await SimulatedApp.start();
});
afterAll(async () => {
  await Promise.all([landfall.stop(), sim.close(), keyed.close(), app.close()]);
  rmSync(folder, { recursive: true });
});

const made = async (path: string, body?: object) => (await landfall.api("POST", path, body)).body;
const read = async (path: string) => (await landfall.api("GET", path)).body;

/** A shell reads the command, quotes and all, and the request that its words describe is sent. */
function run(command: string, token: string) {
  const words = execFileSync("sh", ["-c", `curl() { printf '%s\\n' "$@"; }\n${command}`], {
    env: { ...process.env, TOKEN: token },
    encoding: "utf8",
  }).split("\n");
  const after = (flag: string) => (words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined);
  const url = words.find((word) => word.startsWith("http"))!;
  const body = after("--json");
  return call(
    url,
    after("-X") ?? "GET",
    Object.fromEntries([after("-H")!.split(": ")]),
    body && JSON.parse(body),
  );
}

test("every example on the API reference works once its capitals are filled in, and tells an operator no secret", async () => {
  const source = await made("/sources", { slug: "studio", ...sim.sourceInput() });
  const privateUrl = `${app.url.replace("//", "//user:private-password@")}?key=private-query`;
  const destination = await made("/destinations", { name: "app", url: privateUrl });
  app.secret = destination.secret;
  const job = sim.createJob();
  sim.end(job, "completed");
  await made(`/jobs/studio/${job.id}/poll`);
  await sim.deliver(job);
  await made("/jobs", { source: "studio", jobId: "job_pending" });
  // This one arrives before its source exists, so there is something to recover.
  const video = keyed.createJob();
  await keyed.finish(video);
  await made("/sources", { slug: "keyed", ...keyed.sourceInput() });
  const [rejected] = (await read("/deliveries?verdict=rejected")).data;
  await made(`/deliveries/${rejected.id}/recover`);
  const { outputs } = await read(`/jobs/keyed/${video.id}`);
  const keyedIndex = String(outputs.findIndex(({ alternate }: any) => alternate?.needsKey));
  await made("/sources", { slug: "unused", provider: "sume" });

  const ids: Record<string, string> = {
    "alert-channels": (await made("/alert-channels", { name: "pager", url: privateUrl })).id,
    bulk: (await made("/deliveries/recovery", {})).id,
    deliveries: rejected.id,
    destinations: destination.id,
    invitations: (await made("/invitations", { email: "invited@example.test" })).id,
    members: (await addMember(landfall, "member@example.test", "viewer")).id,
    prices: (await made("/prices", { model: "acme/old", usd: 1, per: "job" })).id,
    overview: "rejected:1",
    sources: source.secrets[0].id,
    tokens: (await made("/tokens", { name: "old", scopes: ["read"] })).id,
  };
  const values: Record<string, string> = {
    SOURCE: "studio",
    SLUG: "studio",
    JOBID: job.id,
    FORWARDID: (await read(`/destinations/${destination.id}/forwards`)).data[0].id,
    DEDUPEKEY: (await read(`/jobs/studio/${job.id}`)).events[0].dedupeKey,
    URL: app.url,
    EMAIL: "new@example.test",
    SECRET: "another-signing-secret",
    FROM: new Date(Date.now() - 3_600_000).toISOString(),
  };
  const exceptions: Record<string, Record<string, string>> = {
    "GET /jobs/{source}/{jobId}/outputs/{index}": { SOURCE: "keyed", JOBID: video.id, INDEX: keyedIndex },
    "POST /sources": { SLUG: "added" },
    "DELETE /sources/{slug}": { SLUG: "unused" },
    "DELETE /jobs/{source}/{jobId}": { JOBID: "job_pending" },
    "DELETE /jobs/{source}/{jobId}/poll": { JOBID: "job_pending" },
  };

  const { paths } = resolveReferences(await read("/openapi.json"));
  // What destroys something comes last, and a part goes before its whole.
  const turnOf = (name: string) => (/^DELETE|^POST.*erase/.test(name) ? 1_000 - name.length : 0);
  const examples = Object.entries(paths)
    .filter(([path]) => path.startsWith("/api/v1/"))
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        name: `${method.toUpperCase()} ${path.replace("/api/v1", "")}`,
        isForOperators: ["read", "operate"].includes(String(operation.security[0]?.token)),
        id: ids[operation.tags[0]!],
        command: curlExample(landfall.url, method.toUpperCase(), path, operation),
      })),
    )
    .sort((one, other) => turnOf(one.name) - turnOf(other.name));
  expect(examples.length).toBeGreaterThan(70);

  const operator = await made("/tokens", { name: "on call", scopes: ["operate"] });
  const secrets = [
    sim.secret,
    sim.apiKey,
    keyed.secret,
    keyed.apiKey,
    destination.secret,
    operator.token,
    "private-password",
    "private-query",
  ];
  const failures: Record<string, unknown> = {};
  for (const { name, id, command, isForOperators } of examples) {
    const filling: Record<string, string | undefined> = { ...values, ID: id, ...exceptions[name] };
    const filled = command.replace(/\b[A-Z]{2,}\b/g, (word) => filling[word] ?? word);
    const { status, body } = await run(filled, isForOperators ? operator.token : landfall.token);
    const told = isForOperators && secrets.find((secret) => JSON.stringify(body).includes(secret));
    if (told) failures[name] = `It holds ${told}`;
    if (status >= 400) failures[name] = body.error ?? status;
  }
  expect(failures).toEqual({});
});
