import { createHmac } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diagnose } from "@/lib/ingest/diagnosis/diagnose";
import { diagnosisSchema } from "@/lib/ingest/diagnosis/schema";
import { PROVIDER_NAMES, type ProviderName, providers } from "@/lib/providers/registry";
import { Simulator } from "@/lib/simulators/simulator";
import { configOf, useSimulators } from "../providers/support";

const simulators = useSimulators();
const SHARED_SECRET = PROVIDER_NAMES.filter((name) => !providers[name].signing.account);

function sourceOf(name: ProviderName, changes = {}): any {
  return {
    ...configOf(simulators[name]),
    slug: name,
    provider: providers[name],
    retiredSecrets: [],
    ...changes,
  };
}

async function diagnosed(
  sent,
  source,
  { others = [] as any[], reason = "signature_mismatch" as any, slug = "", neverMatched = false } = {},
) {
  const request = { receivedAt: new Date(), ...sent };
  const sources = source ? [source, ...others] : others;
  return diagnosisSchema.parse(await diagnose({ request, reason, slug, source, sources, neverMatched }));
}

function webhook(name: ProviderName, options = {}) {
  const simulator = simulators[name];
  return simulator.webhook(simulator.createJob({ ending: "failed", error: "Café closed" }), options);
}

const failedCheck = ({ checks }) => checks.find((check) => check.status === "failed")?.name;

describe.each(PROVIDER_NAMES)("%s", (name) => {
  test("a delivery that verifies today, as of an hour ago, is now valid", async () => {
    const at = new Date(Date.now() - 3_600_000);
    const diagnosis = await diagnosed({ ...webhook(name, { at }), receivedAt: at }, sourceOf(name));
    expect(diagnosis).toMatchObject({ code: "now_valid", takeIn: null });
    expect(diagnosis.checks.every((check) => check.status === "passed")).toBe(true);
  });

  test.each([
    [-600, /too old: 10 minutes \(600 s\) behind/],
    [7200, /in the future: 2 hours \(7200 s\) ahead/],
  ])("clock skew of %i s has its size and direction", async (seconds, message) => {
    const receivedAt = new Date();
    const sent = { ...webhook(name, { at: new Date(+receivedAt + seconds * 1000) }), receivedAt };
    const diagnosis = await diagnosed(sent, sourceOf(name));
    expect(diagnosis).toMatchObject({ code: "clock_skew", takeIn: { source: name, why: "late" } });
    expect([diagnosis.message, failedCheck(diagnosis)]).toEqual([expect.stringMatching(message), "Time"]);
  });

  test("milliseconds and 1e9 are named", async () => {
    const inMilliseconds = await diagnosed(webhook(name, { timestamp: String(Date.now()) }), sourceOf(name));
    expect(inMilliseconds.code).toBe("timestamp_in_milliseconds");
    const exponent = await diagnosed(webhook(name, { timestamp: "1e9" }), sourceOf(name));
    expect(exponent).toMatchObject({
      code: "invalid_timestamp",
      message: expect.stringContaining('"1e9"'),
      takeIn: null,
    });
  });

  test("a late forgery is unexplained, cannot be taken in, and learns no signature", async () => {
    const at = new Date(0);
    const forged = webhook(name, { at, secret: simulators[name].newSecret() });
    const others = PROVIDER_NAMES.map((other) => sourceOf(other, { slug: `other-${other}` }));
    const diagnosis = await diagnosed(forged, sourceOf(name), { others });
    expect(diagnosis).toMatchObject({ code: "unexplained", takeIn: null });
    expect(diagnosis.checks.slice(-2).map((check) => check.status)).toEqual(["failed", "skipped"]);
    expect(JSON.stringify(diagnosis)).not.toMatch(/[\w+/]{30}/);
  });

  test.each([
    ["body_whitespace_changed", (text) => text, (text) => `${text}\n`],
    ["body_whitespace_changed", (text) => `${text}\n`, (text) => text],
    [
      "body_whitespace_changed",
      (text) => text.replaceAll(",", ",\n"),
      (text) => text.replaceAll(",", ",\r\n"),
    ],
    ["body_reserialized", (text) => text, (text) => JSON.stringify(JSON.parse(text), null, 2)],
    ["body_reserialized", (text) => JSON.stringify(JSON.parse(text), null, 4), (text) => text],
    ["body_reserialized", (text) => text.replace(/[:,]/g, "$& ").replace("é", "\\u00e9"), (text) => text],
    ["body_reserialized", (text) => text, (text) => text.replace("/", "\\/").replace("7", "7.0")],
    ["body_reserialized", (text) => text.replace("/", "\\/"), (text) => text],
    ["body_reserialized", (text) => text.replace("/é", "\\/\\u00e9"), (text) => text],
    ["body_reserialized", (text) => text.replace("é", "\\u00E9"), (text) => text],
    ["body_reserialized", (text) => text.replace("7", "7.0"), (text) => text],
    ["unexplained", (text) => text, (text) => text.replace("7", "8")],
  ])("a changed body, case %#, is %s", async (code, signed, arrived) => {
    const text = '{"id":"a/é","list":[7,{},[]],"data":{"ok":true}}';
    const sent = { ...simulators[name].sign(signed(text)), body: Buffer.from(arrived(text)) };
    expect(await diagnosed(sent, sourceOf(name))).toMatchObject({ code, takeIn: null });
  });

  test("no header, and an unreadable one", async () => {
    const { headers, body } = webhook(name);
    const unsigned = await diagnosed({ headers: {}, body }, sourceOf(name));
    expect([unsigned.code, failedCheck(unsigned)]).toEqual(["unsigned", "Header present"]);
    expect(/until its workspace has a signing secret/.test(unsigned.message)).toBe(name === "openrouter");
    const garbled = await diagnosed(
      { headers: { ...headers, [providers[name].signing.header]: "x" }, body },
      sourceOf(name),
    );
    expect([garbled.code, failedCheck(garbled)]).toEqual(["malformed_signature", "Header readable"]);
  });

  test("a mistyped slug gets the nearest one, and is taken in only if authentic", async () => {
    const context = {
      others: PROVIDER_NAMES.map((each) => sourceOf(each)),
      reason: "unknown_source",
      slug: `${name}x`,
    };
    const message = expect.stringContaining(`The nearest is "${name}"`);
    expect(await diagnosed(webhook(name), null, context)).toMatchObject({
      message,
      takeIn: { source: name, why: "wrong_source" },
    });
    const forged = webhook(name, { secret: simulators[name].newSecret() });
    expect(await diagnosed(forged, null, context)).toMatchObject({
      code: "unknown_source",
      message,
      takeIn: null,
    });
  });

  test("any headers and body get a diagnosis, and are never taken in", () => {
    const { headers } = webhook(name);
    const anyHeaders = fc.record(
      Object.fromEntries(
        Object.entries(headers).map(([key, value]) => [key, fc.oneof(fc.constant(value), fc.string())]),
      ),
    );
    return fc.assert(
      fc.asyncProperty(
        anyHeaders,
        fc.oneof(fc.json(), fc.string({ unit: "binary" })),
        async (mixed, text) => {
          expect(
            (await diagnosed({ headers: mixed, body: Buffer.from(text) }, sourceOf(name))).takeIn,
          ).toBeNull();
        },
      ),
      { seed: 1, numRuns: 60 },
    );
  });
});

test.each(SHARED_SECRET)("%s: whose secret it was", async (name) => {
  const secret = simulators[name].newSecret();
  const sent = webhook(name, { secret });
  const retired = await diagnosed(sent, sourceOf(name, { retiredSecrets: [secret] }));
  expect(retired).toMatchObject({ code: "retired_secret", takeIn: null });
  const other = await diagnosed(sent, sourceOf(name), {
    others: [sourceOf(name, { slug: "staging", secrets: [secret] })],
  });
  expect(other).toMatchObject({
    code: "other_source_secret",
    takeIn: { source: "staging", why: "wrong_source" },
  });
  const none = await diagnosed(sent, sourceOf(name, { secrets: [] }));
  expect([none.code, failedCheck(none)]).toEqual(["no_secret", "Secret set"]);
  expect(JSON.stringify([retired, other, none])).not.toContain(secret);
});

test("a secret entered on another provider's source is found, but the request is not authentic there", async () => {
  const sent = webhook("sume", { secret: simulators.openrouter.secret });
  const diagnosis = await diagnosed(sent, sourceOf("sume"), { others: [sourceOf("openrouter")] });
  expect(diagnosis).toMatchObject({
    code: "other_source_secret",
    message: expect.stringContaining('"openrouter"'),
    takeIn: null,
  });
});

test("Sume's callback at the OpenRouter URL is the wrong provider, with or without secrets", async () => {
  const known = await diagnosed(webhook("sume"), sourceOf("openrouter", { secrets: [] }), {
    others: [sourceOf("sume")],
  });
  expect(known).toMatchObject({ code: "wrong_provider", takeIn: { source: "sume", why: "wrong_source" } });
  const unknown = await diagnosed(webhook("sume"), sourceOf("openrouter"));
  expect(unknown).toMatchObject({
    code: "wrong_provider",
    message: expect.stringContaining("Sume"),
    takeIn: null,
  });
});

test("a sender's own mistakes are named", async () => {
  const body = Buffer.from("{}");
  const now = Math.floor(Date.now() / 1000);
  const mac = (name: ProviderName, prefix: string, encoding: "hex" | "base64") =>
    createHmac("sha256", simulators[name].secret).update(`${prefix}{}`).digest(encoding);
  const codeOf = async (name: ProviderName, headers) =>
    (await diagnosed({ headers, body }, sourceOf(name))).code;

  const sume = {
    "x-sume-webhook-timestamp": `${now}`,
    "x-sume-webhook-signature": `sume-v1=${mac("sume", `${now},`, "hex")}`,
  };
  expect(await codeOf("sume", sume)).toBe("wrong_separator");
  const openrouter = { "x-openrouter-signature": `t=${now},v1=${mac("openrouter", `${now}.`, "hex")}` };
  expect(await codeOf("openrouter", openrouter)).toBe("wrong_separator");
  const standard = {
    "webhook-id": "m",
    "webhook-timestamp": `${now}`,
    "webhook-signature": `v1,${mac("standard", `m.${now}.`, "base64")}`,
  };
  expect(await codeOf("standard", standard)).toBe("wrong_key_encoding");
  expect(await codeOf("standard", { ...standard, "webhook-signature": `v1a,${"A".repeat(86)}==` })).toBe(
    "unsupported_scheme",
  );
  expect(
    await codeOf("sume", simulators.sume.sign(body, { secret: `${simulators.sume.secret}\n` }).headers),
  ).toBe("secret_whitespace");
});

test("fal shows the user id that it saw", async () => {
  const { keysUrl } = sourceOf("fal").settings;
  const message = expect.stringContaining(simulators.fal.userId);
  const unset = await diagnosed(webhook("fal"), sourceOf("fal", { settings: { keysUrl } }));
  expect(unset).toMatchObject({ code: "no_secret", message, takeIn: null });
  const foreign = await diagnosed(webhook("fal"), sourceOf("fal", { settings: { keysUrl, userId: "mine" } }));
  expect(foreign).toMatchObject({ code: "wrong_account", message, takeIn: null });
});

test("fal's user id is offered only if fal signed for it", async () => {
  const { fal } = simulators;
  const unset = sourceOf("fal", { settings: { keysUrl: sourceOf("fal").settings.keysUrl } });
  expect((await diagnosed(webhook("fal"), unset)).account?.value).toBe(fal.userId);

  const { headers, body } = webhook("fal");
  const forged = await diagnosed(
    { headers: { ...headers, "x-fal-webhook-user-id": "stranger" }, body },
    unset,
  );
  expect(forged).toMatchObject({ account: null, message: expect.stringContaining("does not fit") });

  const noKeys = sourceOf("fal", { settings: { keysUrl: `${fal.url}/moved` } });
  expect(await diagnosed(webhook("fal"), noKeys)).toMatchObject({
    account: null,
    message: expect.stringContaining("unchecked"),
  });
});

test("an unexplained signature notes the body of another provider with the same scheme", async () => {
  expect((await diagnosed(webhook("openai"), sourceOf("replicate"))).message).toContain("from OpenAI");
  const own = webhook("replicate", { secret: simulators.openai.secret });
  expect((await diagnosed(own, sourceOf("replicate"))).message).not.toContain("looks like");
});

test("fal's keys out of reach are the cause, not the signature", async () => {
  const down = await Simulator.start("fal");
  down.fail(500);
  const diagnosis = await diagnosed(
    down.sign("{}"),
    sourceOf("fal", { settings: configOf(down).settings }),
  ).finally(() => down.close());
  expect([diagnosis.code, failedCheck(diagnosis)]).toEqual(["keys_unavailable", "Keys fetched"]);
});

test("an oversize or compressed request is not judged", async () => {
  const sent = webhook("sume");
  expect((await diagnosed(sent, sourceOf("sume"), { reason: "body_too_large" })).code).toBe("body_too_large");
  const gzip = { ...sent, headers: { ...sent.headers, "content-encoding": "gzip" } };
  expect((await diagnosed(gzip, sourceOf("sume"), { reason: "unsupported_encoding" })).message).toContain(
    "gzip",
  );
});

test.each([
  ["deep", "[".repeat(400_000) + "]".repeat(400_000)],
  ["escaped", `"${"\\n".repeat(500_000)}"`],
  ["10 MiB", `"${"x".repeat(10 * 1024 * 1024 - 2)}"`],
])("a %s body is diagnosed", async (_name, text) => {
  const sent = simulators.sume.sign(text, { secret: "other" });
  expect((await diagnosed(sent, sourceOf("sume"))).code).toBe("unexplained");
});

describe("a relay that parses a body and writes it again", () => {
  async function codeAfterRelay(signed: string) {
    const sent = { ...simulators.sume.sign(signed), body: Buffer.from(JSON.stringify(JSON.parse(signed))) };
    return (await diagnosed(sent, sourceOf("sume"))).code;
  }

  test.each([
    '{"url": "https:\\/\\/a.test\\/1", "seconds": 5.0, "width": 1024, "cost": 5e-06}',
    '{"url":"https://a.test/?a=1\\u0026b=\\u003c2\\u003e"}',
    `{"frames":[${Array(40).fill('{"at":1.0,"width":512,"height":512}').join(",")}]}`,
  ])("is shown to have changed %s", async (signed) => {
    expect(await codeAfterRelay(signed)).toBe("body_reserialized");
  });

  test("is found whichever of a few numbers were floats", () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.nat(), fc.boolean()), { maxLength: 6 }), async (numbers) => {
        const list = numbers.map(([value, isFloat]) => (isFloat ? `${value}.0` : value));
        expect(await codeAfterRelay(`{"first":2.0,"rest":[${list.join(",")}]}`)).toBe("body_reserialized");
      }),
      { seed: 1, numRuns: 40 },
    ));

  test("is given up on when a forgery has too many numbers to try", async () => {
    const text = JSON.stringify(Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`n${n}`, n])));
    const sent = simulators.sume.sign(text, { secret: "other" });
    expect((await diagnosed(sent, sourceOf("sume"))).code).toBe("unexplained");
  });
});

test("a secret that has never matched is the first suspect, unless another cause is shown", async () => {
  const opening = async (name: ProviderName, sent, neverMatched: boolean) =>
    (await diagnosed(sent, sourceOf(name), { neverMatched })).message.split(",")[0];
  const mismatch = (name: ProviderName) => webhook(name, { secret: simulators[name].newSecret() });
  expect(await opening("sume", mismatch("sume"), true)).toBe(
    "This source's secret has never matched a webhook",
  );
  expect(await opening("sume", mismatch("sume"), false)).toBe("The signature does not match");
  expect(await opening("fal", mismatch("fal"), true)).toBe("The signature does not match");
  expect(await opening("sume", webhook("sume", { at: new Date(0) }), true)).toBe("The signature is right");
});

test("Svix's header names are verified and diagnosed as the standard ones are", async () => {
  const underSvix = ({ headers, body }) => ({
    body,
    headers: Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [name.replace("webhook-", "svix-"), value]),
    ),
  });
  const codeAt = async (name: ProviderName, options = {}) =>
    (await diagnosed(underSvix(webhook("standard", options)), sourceOf(name))).code;
  expect(await codeAt("standard")).toBe("now_valid");
  expect(await codeAt("standard", { at: new Date(0) })).toBe("clock_skew");
  expect(await codeAt("standard", { secret: simulators.standard.newSecret() })).toBe("unexplained");
  expect(await codeAt("sume")).toBe("wrong_provider");
});
