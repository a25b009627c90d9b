import fc from "fast-check";
import { Webhook } from "standardwebhooks";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { PROVIDER_NAMES, providers } from "@/lib/providers/registry";
import { Simulator } from "@/lib/simulators/simulator";
import { problemWithSecret } from "@/lib/sources/secrets";
import { configOf, read, useSimulators } from "./support";
import { FAL_VECTOR_KEY, VECTORS } from "./vectors";

const simulators = useSimulators();
afterEach(() => vi.useRealTimers());

async function verdict(simulator: Simulator, sent, changes = {}) {
  const request = { receivedAt: new Date(), ...sent };
  const result = await providers[simulator.provider].verify(request, { ...configOf(simulator), ...changes });
  return result.ok ? "ok" : result.reason;
}

async function ownFal(options = {}) {
  const simulator = await Simulator.start("fal", options);
  onTestFinished(() => simulator.close());
  return simulator;
}

test.each(VECTORS)(
  "the $origin vector passes as $provider",
  async ({ provider, headers, body, seconds, ...vector }) => {
    const simulator = provider === "fal" ? await ownFal({ secret: FAL_VECTOR_KEY }) : simulators[provider];
    const source = {
      secrets: vector.secrets,
      settings: { ...configOf(simulator).settings, ...vector.settings },
    };
    const request = { headers, body: Buffer.from(body), receivedAt: new Date(seconds * 1000) };
    expect(await verdict(simulator, request, source)).toBe("ok");
    expect(await verdict(simulator, { ...request, body: Buffer.from(`${body} `) }, source)).toBe(
      "signature_mismatch",
    );
  },
);

test("the published Standard Webhooks vector passes under Svix's header names, with the same message id", async () => {
  const { headers, body, seconds, secrets } = VECTORS.find(({ provider }) => provider === "standard")!;
  const renamed = JSON.parse(JSON.stringify(headers).replaceAll('"webhook-', '"svix-'));
  const request = { headers: renamed, body: Buffer.from(body), receivedAt: new Date(seconds * 1000) };
  expect(await verdict(simulators.standard, request, { secrets })).toBe("ok");
  const progressKey = (sent) => read("standard", { type: "job.started", id: "j" }, {}, sent).dedupeKey;
  expect(progressKey(renamed)).toBe(progressKey(headers));
});

describe.each(PROVIDER_NAMES)("%s", (name) => {
  test.each([
    [-301, "timestamp_too_old"],
    [-300, "ok"],
    [300, "ok"],
    [301, "timestamp_in_future"],
  ])("signed at %i s is %s", async (offset, expected) => {
    const receivedAt = new Date();
    const sent = simulators[name].sign("{}", { at: new Date(+receivedAt + offset * 1000) });
    expect(await verdict(simulators[name], { ...sent, receivedAt })).toBe(expected);
  });

  test("any bytes verify, and no longer once a bit is flipped", () =>
    fc.assert(
      fc.asyncProperty(fc.uint8Array({ minLength: 1 }), fc.nat(), async (bytes, bit) => {
        const sent = simulators[name].sign(Buffer.from(bytes));
        expect(await verdict(simulators[name], sent)).toBe("ok");
        sent.body[(bit >> 3) % bytes.length] ^= 1 << (bit % 8);
        expect(await verdict(simulators[name], sent)).toBe("signature_mismatch");
      }),
      { seed: 2, numRuns: 40 },
    ));

  test("every signature header counts", () => {
    const { headers, body } = simulators[name].sign("{}");
    const names = Object.keys(headers).filter((header) => header !== "content-type");
    const anyValue = fc.option(fc.string({ unit: "binary" }), { nil: undefined });
    return fc.assert(
      fc.asyncProperty(fc.constantFrom(...names), anyValue, async (header, value) => {
        expect(await verdict(simulators[name], { headers: { ...headers, [header]: value }, body })).not.toBe(
          "ok",
        );
      }),
      { seed: 3, numRuns: 100 },
    );
  });
});

describe.each(PROVIDER_NAMES.filter((name) => providers[name].sign))("%s", (name) => {
  test("says which secret matched, without a promise", () => {
    const simulator = simulators[name];
    const source = { ...configOf(simulator), secrets: [simulator.newSecret(), simulator.secret] };
    const request = { ...simulator.sign("{}"), receivedAt: new Date() };
    expect(providers[name].verify(request, source)).toEqual({ ok: true, secretIndex: 1 });
  });

  test("an empty key signs nothing", async () => {
    const sent = simulators[name].sign("{}", { secret: "" });
    expect(await verdict(simulators[name], sent, { secrets: [] })).toBe("no_secret");
    expect(await verdict(simulators[name], sent, { secrets: [""] })).toBe("signature_mismatch");
  });

  test("signs as its simulator does", () => {
    const [simulator, body, at] = [simulators[name], Buffer.from("{}"), new Date()];
    const headers = providers[name].sign!(body, simulator.secret, at);
    expect(simulator.sign(body, { at, messageId: headers["webhook-id"] }).headers).toMatchObject(headers);
    expect(providers[name].checkSecret(simulator.secret)).toBeNull();
  });
});

test.each(["replicate", "openai", "standard"] as const)(
  "%s takes what standardwebhooks signs",
  async (name) => {
    const [text, at] = ['{"note": "café ☕"}', new Date()];
    const headers = {
      "webhook-id": "msg_1",
      "webhook-timestamp": String(Math.floor(+at / 1000)),
      "webhook-signature": new Webhook(simulators[name].secret).sign("msg_1", at, text),
    };
    expect(await verdict(simulators[name], { headers, body: Buffer.from(text) })).toBe("ok");
  },
);

test.each([
  ["standard", "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", /must start with whsec_/],
  ["standard", "whsec_not base64 at all, and long enough", /not base64/],
  ["standard", "whsec_c2hvcnQ=", /holds 5 bytes/],
  ["standard", "whpk_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", /asymmetric/],
  ["openai", "sk-proj-abcdef", /API key/],
  ["sume", "sume_live_abcdef", /API key/],
  ["sume", '"abcdef"', /quotes/],
  ["openrouter", "abc\u200bdef", /invisible/],
  ["fal", "abcdef", /user id/],
] as const)("%s refuses the secret %s", (name, secret, cause) => {
  expect(problemWithSecret(providers[name], secret)).toMatch(cause);
  expect(problemWithSecret(providers[name], secret)).not.toContain(secret);
});

describe("fal's keys", () => {
  function advance(milliseconds: number) {
    vi.setSystemTime(Date.now() + milliseconds);
  }

  test("are not fetched without a user id, or for another customer's event", async () => {
    const fal = await ownFal();
    const { keysUrl } = configOf(fal).settings;
    expect(await verdict(fal, fal.sign("{}"), { settings: { keysUrl } })).toBe("no_secret");
    expect(await verdict(fal, fal.sign("{}", { userId: "someone-else" }))).toBe("wrong_account");
    expect(fal.calls).toHaveLength(0);
  });

  test("are fetched once for a burst, and not again for each forgery", async () => {
    const fal = await ownFal();
    const burst = await Promise.all(Array.from({ length: 20 }, () => verdict(fal, fal.sign("{}"))));
    expect(new Set(burst)).toEqual(new Set(["ok"]));
    for (let count = 0; count < 20; count++) {
      expect(await verdict(fal, fal.sign("{}", { secret: fal.newSecret() }))).toBe("signature_mismatch");
    }
    expect(fal.calls).toHaveLength(1);
  });

  test("follow a rotation", async () => {
    const fal = await ownFal();
    await verdict(fal, fal.sign("{}"));
    fal.secret = fal.newSecret();
    advance(11_000);
    expect(await verdict(fal, fal.sign("{}"))).toBe("ok");
  });

  test.each([500, "malformed"] as const)("outlast an outage (%s) for a day and no longer", async (fault) => {
    const fal = await ownFal();
    await verdict(fal, fal.sign("{}"));
    fal.fail(fault);
    advance(23 * 3_600_000);
    expect(await verdict(fal, fal.sign("{}"))).toBe("ok");
    advance(2 * 3_600_000);
    expect(await verdict(fal, fal.sign("{}"))).toBe("keys_unavailable");
    fal.mend();
    advance(1500);
    expect(await verdict(fal, fal.sign("{}"))).toBe("ok");
  });
});
