import { describe, expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { sendTestEvent } from "@/lib/deliveries/test-event";
import { PROVIDER_NAMES } from "@/lib/providers/registry";
import { Simulator } from "@/lib/simulators/simulator";
import { requireSource } from "@/lib/sources/cache";
import { createSource } from "@/lib/sources/create";
import { newSourceSchema, sourceChangeSchema } from "@/lib/sources/schemas";
import { addSecret, retireSecret, updateSource } from "@/lib/sources/update";
import { sourceView } from "@/lib/sources/views";
import { completed, jobNamed, newSlug, send, sumeSource } from "../deliveries/support";
import { useDatabase } from "../support/database";
import { until } from "../support/waiting";

const NOWHERE = "http://127.0.0.1:1";
useDatabase({
  LANDFALL_LOG_LEVEL: "silent",
  SUME_WEBHOOK_SECRET: "from-env",
  SUME_API_KEY: "key-from-env",
  SUME_API_URL: NOWHERE,
});

const change = async (slug: string, input: object) => updateSource(slug, sourceChangeSchema.parse(input));
const viewOf = async (slug: string) => sourceView(await requireSource(slug));

describe("secrets", () => {
  test("are trimmed, and blank or repeated ones are dropped", async () => {
    const input = { slug: " Pasted ", provider: "SUME", secrets: [" one\r\n", "", " ", "one"] };
    expect(await createSource(newSourceSchema.parse(input))).toMatchObject({
      slug: "pasted",
      secrets: ["one"],
    });
  });

  test("left out of the list are retired, and come back when listed again", async () => {
    const slug = await sumeSource("one", "two");
    expect(await change(slug, { secrets: ["two", "three"] })).toMatchObject({
      secrets: ["two", "three"],
      retiredSecrets: ["one"],
    });
    expect(await addSecret(slug, "one")).toMatchObject({
      secrets: ["one", "two", "three"],
      retiredSecrets: [],
    });
  });

  test("added at the same moment are all kept", async () => {
    const slug = await sumeSource();
    await Promise.all(["a", "b", "c", "d"].map((secret) => addSecret(slug, secret)));
    expect((await requireSource(slug)).secrets.toSorted()).toEqual(["a", "b", "c", "d"]);
  });

  test("show when each last matched, and a retired one is refused at once", async () => {
    const slug = await sumeSource("old", "new");
    await send(slug, "old", completed("rotating"));
    const matched = await until(async () =>
      (await viewOf(slug)).secrets.find((secret) => secret.lastMatchedAt),
    );
    expect(await retireSecret(slug, matched.id)).toMatchObject({ secrets: ["new"] });
    expect(await send(slug, "old", completed("rotating"))).toMatchObject({ reason: "signature_mismatch" });
    await expect(retireSecret(await sumeSource("other"), matched.id)).rejects.toMatchObject({
      code: "not_found",
    });
  });

  test("in the wrong format are refused with the cause, and nothing is saved", async () => {
    const slug = newSlug();
    await expect(createSource({ slug, provider: "sume", secrets: ["sume_live_x"] })).rejects.toThrow(
      /API key/,
    );
    expect(await db().source.count({ where: { slug } })).toBe(0);
  });
});

test("an API key never follows a change of URL", async () => {
  const slug = await sumeSource();
  await change(slug, { apiUrl: `${NOWHERE}/`, apiKey: " first " });
  await expect(change(slug, { apiUrl: "http://127.0.0.1:2", secrets: ["lost"] })).rejects.toThrow(
    /needs apiKey again/,
  );
  await expect(change(slug, { apiUrl: null })).rejects.toThrow(/needs apiKey again/);
  expect(await change(slug, { apiUrl: NOWHERE })).toMatchObject({ apiKey: "first", secrets: [] });
  expect(await change(slug, { apiUrl: "http://127.0.0.1:2", apiKey: "second" })).toMatchObject({
    apiKey: "second",
  });
  expect(await change(slug, { apiUrl: "", apiKey: "" })).toMatchObject({ apiKey: null });
});

test("what the environment sets cannot be changed, and the rest can", async () => {
  await expect(addSecret("sume", "typed")).rejects.toThrow(/SUME_WEBHOOK_SECRET/);
  await expect(change("sume", { apiKey: "typed" })).rejects.toThrow(/SUME_API_KEY/);
  await expect(change("sume", { apiUrl: "http://127.0.0.1:2" })).rejects.toThrow(/SUME_API_URL/);
  expect(await change("sume", { expiredAs: " Cancelled" })).toMatchObject({
    expiredAs: "canceled",
    secrets: ["from-env"],
  });
});

test("settings are merged by name, and checked by the provider", async () => {
  const { slug } = await createSource({
    slug: newSlug(),
    provider: "standard",
    settings: { jobIdField: "a", eventField: "b" },
  });
  expect((await change(slug, { settings: { eventField: " ", costField: "c" } })).settings).toEqual({
    jobIdField: "a",
    costField: "c",
  });
  await expect(change(slug, { settings: { jobField: "a" } })).rejects.toThrow(/jobField/);
});

test.each(PROVIDER_NAMES)(
  "a test event for %s is marked, and does not make the source connected",
  async (name) => {
    const simulator = await Simulator.start(name);
    const source = await createSource({ slug: newSlug(), ...simulator.sourceInput() });
    const { verdict, jobId, signed } = await sendTestEvent(source);
    expect({ verdict, signed }).toEqual({ verdict: "accepted", signed: name !== "fal" });
    expect(await jobNamed(jobId)).toMatchObject({ test: true, outcome: "completed" });
    expect(await viewOf(source.slug)).toMatchObject({ canVerify: true, connected: false });
    await simulator.close();
  },
);

test("a source is connected by a real, authentic delivery", async () => {
  const slug = await sumeSource("right");
  await send(slug, "wrong", completed("real"));
  expect(await viewOf(slug)).toMatchObject({ connected: false, rejected: 1 });
  await send(slug, "right", completed("real"));
  expect(await viewOf(slug)).toMatchObject({ connected: true });
});
