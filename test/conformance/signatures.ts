import { expect, test } from "vitest";
import { providers } from "@/lib/providers/registry";
import { VECTORS } from "../providers/vectors";
import type { Subject } from "./subject";

const SIGNATURE = /[\w+/]{40,}=?$/;
const secondsFromNow = (seconds: number) => new Date(Date.now() + seconds * 1000);

export function signatureTests(subject: Subject) {
  const { signing } = providers[subject.name];

  test("an odd signature gets 401 with its reason, and is kept", async () => {
    const { id, text } = subject.event();
    const { headers, body } = subject.simulator.sign(text);
    const good = headers[signing.header];
    const forged = subject.simulator.sign(text, { secret: subject.simulator.newSecret() }).headers[
      signing.header
    ];
    const cases = [
      [good.slice(0, -2), "malformed_signature"],
      [`${good}00`, "malformed_signature"],
      [good.replace(SIGNATURE, (signature) => "!".repeat(signature.length)), "malformed_signature"],
      [good.replace(SIGNATURE, (signature) => "é".repeat(signature.length)), "malformed_signature"],
      [good.includes("v1") ? good.replace("v1", "v9") : `v9,${good}`, "malformed_signature"],
      ["", "missing_signature"],
      [forged, "signature_mismatch"],
    ];
    for (const [signature, reason] of cases) {
      const answer = await subject.post({ headers: { ...headers, [signing.header]: signature }, body });
      expect(answer, signature).toEqual({
        status: 401,
        verdict: "rejected",
        reason,
        deliveryId: expect.any(String),
      });
      expect((await subject.delivery(answer.deliveryId)).body).toEqual(body);
    }
    expect(await subject.job(id)).toBeUndefined();

    expect((await subject.send(text)).verdict).toBe("accepted");
    const job = await subject.api("GET", `/jobs/${subject.slug}/${id}`);
    expect(job.body).toMatchObject({ retries: cases.length, duplicates: 0 });
  });

  test("a bad timestamp gets 401, and the diagnosis names the cause", async () => {
    const cases = [
      [() => ({ timestamp: String(Date.now()) }), "timestamp_in_future", "timestamp_in_milliseconds"],
      [() => ({ timestamp: "1e9" }), "invalid_timestamp", "invalid_timestamp"],
      [() => ({ at: secondsFromNow(-301) }), "timestamp_too_old", "clock_skew"],
      // The exact edge is tested on a fixed clock; here the request's own travel time eats into the lead.
      [() => ({ at: secondsFromNow(330) }), "timestamp_in_future", "clock_skew"],
      [
        () => ({ at: secondsFromNow(-301), secret: subject.simulator.newSecret() }),
        "signature_mismatch",
        "unexplained",
      ],
    ] as const;
    for (const [options, reason, code] of cases) {
      const answer = await subject.post(subject.simulator.sign(subject.event().text, options()));
      expect(answer).toMatchObject({ status: 401, reason });
      expect((await subject.api("GET", `/deliveries/${answer.deliveryId}`)).body.diagnosis.code).toBe(code);
    }
  });

  test("the known-answer vector is right in everything but its age", async () => {
    const { secrets, settings, headers, body } = VECTORS.find(({ provider }) => provider === subject.name)!;
    const slug = await subject.addSource({
      secrets,
      settings: { ...subject.simulator.sourceInput().settings, ...settings },
    });
    expect((await subject.post({ headers, body: Buffer.from(body) }, { slug })).reason).toBe(
      "timestamp_too_old",
    );
    expect((await subject.post({ headers, body: Buffer.from(`${body} `) }, { slug })).reason).toBe(
      "signature_mismatch",
    );
  });

  test("a source with a blank secret accepts nothing; recovery an hour on judges as of arrival", async () => {
    const { secrets, settings } = subject.simulator.sourceInput();
    const noAccount = signing.account && { settings: { ...settings, [signing.account.setting]: " " } };
    const slug = await subject.addSource({ secrets: [" \n"], ...noAccount });
    const at = secondsFromNow(-3600);
    const answer = await subject.post(subject.simulator.sign(subject.event().text, { at }), { slug });
    expect(answer).toMatchObject({ status: 401, reason: "no_secret" });

    await subject.rig.pool.query("UPDATE deliveries SET received_at = $2 WHERE id = $1", [
      answer.deliveryId,
      at,
    ]);
    await subject.api("PATCH", `/sources/${slug}`, { secrets, settings });
    expect((await subject.api("POST", `/deliveries/${answer.deliveryId}/recover`)).body.verdict).toBe(
      "accepted",
    );
  });

  if (signing.account) {
    test("another customer's correctly signed event is rejected", async () => {
      const answer = await subject.post(
        subject.simulator.sign(subject.event().text, { userId: "someone-else" }),
      );
      expect(answer).toMatchObject({ status: 401, reason: "wrong_account" });
    });

    test("with no keys the answer is 503, and the request is kept", async () => {
      const { url } = subject.simulator;
      const slug = await subject.addSource({
        settings: { ...subject.simulator.sourceInput().settings, keysUrl: `${url}/none` },
      });
      const answer = await subject.send(subject.event().text, { slug });
      expect(answer).toMatchObject({
        status: 503,
        reason: "keys_unavailable",
        retryAfter: expect.any(String),
      });
      expect((await subject.delivery(answer.deliveryId)).verdict).toBe("rejected");
    });
    return;
  }

  test("any one of several signatures passes, in any order", async () => {
    for (const secrets of [
      [subject.simulator.secret, subject.simulator.newSecret()],
      [subject.simulator.newSecret(), subject.simulator.secret],
    ]) {
      const [{ text }, at] = [subject.event(), new Date()];
      const [first, second] = secrets.map((secret) => subject.simulator.sign(text, { secret, at }));
      const added = second.headers[signing.header].replace(/^t=\d+,/, "");
      first.headers[signing.header] += subject.shape.signatureSeparator + added;
      expect((await subject.post(first)).verdict).toBe("accepted");
    }
  });

  test("any one of a source's secrets passes, pasted with whitespace around it", async () => {
    const secrets = [subject.simulator.newSecret(), subject.simulator.newSecret()];
    const slug = await subject.addSource({ secrets: secrets.map((secret) => `  ${secret}\r\n`) });
    for (const secret of secrets) {
      const answer = await subject.post(subject.simulator.sign(subject.event().text, { secret }), { slug });
      expect(answer.verdict).toBe("accepted");
    }
    expect((await subject.send(subject.event().text, { slug })).reason).toBe("signature_mismatch");
  });
}
