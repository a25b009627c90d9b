import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PROVIDER_NAMES } from "@/lib/providers/registry";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { FAL_VECTOR_KEY } from "../providers/vectors";
import { launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { until } from "../support/waiting";
import { bodyTests } from "./bodies";
import { repeatTests } from "./repeats";
import { signatureTests } from "./signatures";
import { DOORS, type Rig, Subject } from "./subject";
import { transportTests } from "./transport";

const rig = { instances: [], simulators: {} } as unknown as Rig;
const subjects = PROVIDER_NAMES.flatMap((name) =>
  Object.keys(DOORS).map((door: any) => new Subject(rig, name, door)),
);

beforeAll(async () => {
  const first = await launchLandfall();
  rig.instances.push(first);
  rig.pool = new pg.Pool({ connectionString: first.databaseUrl, max: 2 }).on("error", () => {});
  for (const name of PROVIDER_NAMES) {
    rig.simulators[name] = await Simulator.start(name, name === "fal" ? { secret: FAL_VECTOR_KEY } : {});
    const subject = subjects.find((each) => each.name === name)!;
    await subject.addSource({}, subject.slug);
  }
  rig.app = await SimulatedApp.start();
  rig.app.secret = (await first.api("POST", "/destinations", { name: "App", url: rig.app.url })).body.secret;
  rig.instances.push(await launchLandfall({ databaseUrl: first.databaseUrl }));
});

afterAll(async () => {
  await Promise.all(rig.instances.map((instance) => instance.stop()));
  await Promise.all([
    rig.pool?.end(),
    rig.app?.close(),
    ...Object.values(rig.simulators).map((simulator) => simulator.close()),
  ]);
});

for (const subject of subjects) {
  describe.concurrent(`${subject.name} through the ${subject.door}`, () => {
    bodyTests(subject);
    signatureTests(subject);
    transportTests(subject);
    repeatTests(subject);
  });
}

// One outage serves every provider and door, and comes last so that it can disturb nothing else.
test("with the database down every answer is 503, and the same requests are accepted afterwards", async () => {
  const database = (await rig.pool.query("SELECT current_database() AS name")).rows[0].name;
  const administer = (sql: string) => query(process.env.TEST_POSTGRES_URL!, sql);
  const requests = subjects.map((subject) => subject.simulator.sign(subject.event().text));
  const sendAll = () => Promise.all(subjects.map((subject, index) => subject.post(requests[index])));

  await administer(`ALTER DATABASE ${database} ALLOW_CONNECTIONS false`);
  await administer(
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${database}'`,
  );
  const refused = await sendAll().finally(() =>
    administer(`ALTER DATABASE ${database} ALLOW_CONNECTIONS true`),
  );
  expect(refused).toMatchObject(subjects.map(() => ({ status: 503, retryAfter: expect.any(String) })));

  await until(async () => (await rig.instances[0].api("GET", "/api/health")).status === 200);
  expect(await sendAll()).toMatchObject(subjects.map(() => ({ status: 200, verdict: "accepted" })));
});
