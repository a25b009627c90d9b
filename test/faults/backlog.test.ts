import { expect, test } from "vitest";
import { sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";
import { LONG, TIME_LIMIT_MS } from "./scale";
import { addApp, allDelivered, launch, sendMany } from "./support";

const BACKLOG = LONG ? 100_000 : 1_000;

test(`a fresh forward goes beside ${BACKLOG} that waited for the app`, {
  timeout: TIME_LIMIT_MS,
}, async () => {
  const landfall = await launch();
  const app = await addApp(landfall);
  await app.close();
  expect(await sendMany(landfall, "job_old", BACKLOG)).toEqual([200]);

  app.answer = { delayMs: 100 };
  await app.comeUp();
  await until(() => app.received.length > 30);
  await sendWebhook(landfall.url, "job_fresh");
  const sentBefore = app.received.length;
  const place = await until(() => app.received.findIndex(({ json }) => json.data.jobId === "job_fresh") + 1);
  expect(sentBefore).toBeLessThan(BACKLOG / 2);
  expect(place - sentBefore).toBeLessThan(200);

  app.answer = {};
  await allDelivered(landfall.databaseUrl, TIME_LIMIT_MS);
  expect([app.received.length, new Set(app.received.map(({ id }) => id)).size]).toEqual([
    BACKLOG + 1,
    BACKLOG + 1,
  ]);
});
