import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import type { Subject } from "./subject";

const MiB = 1024 * 1024;

export function transportTests(subject: Subject) {
  test("the content type makes no difference", async () => {
    for (const type of [
      null,
      "text/plain",
      "application/json; charset=iso-8859-1",
      "application/x-www-form-urlencoded",
    ]) {
      const { headers, body } = subject.simulator.sign(subject.event().text);
      if (type) headers["content-type"] = type;
      else delete headers["content-type"];
      await subject.expectAccepted(await subject.post({ headers, body }), body);
    }
  });

  test("a compressed body gets 415 and is kept", async () => {
    const { headers, body } = subject.simulator.sign(subject.event().text);
    const compressed = gzipSync(body);
    const answer = await subject.post({
      headers: { ...headers, "content-encoding": "gzip" },
      body: compressed,
    });
    expect(answer).toMatchObject({ status: 415, verdict: "rejected", reason: "unsupported_encoding" });
    expect(answer.message).toContain("uncompressed");
    expect((await subject.delivery(answer.deliveryId)).body).toEqual(compressed);
  });

  test("a final slash or a query is handled, never redirected; a wrong slug gets 404", async () => {
    for (const end of ["/", "?from=app", "/?from=app"]) {
      expect(await subject.send(subject.event().text, { slug: subject.slug + end })).toMatchObject({
        status: 200,
        verdict: "accepted",
      });
    }
    const lost = await subject.send(subject.event().text, { slug: `${subject.slug}x` });
    expect(lost).toMatchObject({ status: 404, verdict: "rejected", reason: "unknown_source" });
  });

  test("doubled slashes and capitals in the path are accepted, and any other ending is kept", async () => {
    const sendTo = (path: string) => subject.send(subject.event().text, { path });
    const { slug } = subject;
    for (const path of [
      `//api/webhooks/${slug}`,
      `/api//webhooks//${slug}//?next=https://app.test`,
      `/API/Webhooks/${slug}`,
      `/api/webhooks/${slug}%20`,
    ]) {
      expect(await sendTo(path), path).toMatchObject({ status: 200, verdict: "accepted" });
    }
    for (const ending of [`${slug}/events`, `api/webhooks/${slug}`, `${slug}%zz`, `${slug}.rsc`, ""]) {
      const answer = await sendTo(`/api/webhooks/${ending}`);
      expect(answer, ending).toMatchObject({ status: 404, reason: "unknown_source" });
      expect((await subject.api("GET", `/deliveries/${answer.deliveryId}`)).body).toMatchObject({
        sentTo: ending,
        diagnosis: { code: "unknown_source", takeIn: { why: "wrong_source" } },
      });
    }
  });

  test("credentials in headers are not stored", async () => {
    const { headers, body } = subject.simulator.sign(subject.event().text);
    const answer = await subject.post({
      headers: { ...headers, authorization: "Bearer hunter2", cookie: "a=hunter2" },
      body,
    });
    const stored = (await subject.delivery(answer.deliveryId)).headers;
    expect(JSON.parse(stored)).toMatchObject(headers);
    expect(stored).not.toContain("hunter2");
  });

  test("a delivery has the headers that were sent and no others, even those that mean something to Next", async () => {
    const { headers, body } = subject.simulator.sign(subject.event().text);
    const sent = { ...headers, rsc: "1", "next-action": "none", "x-landfall-ticket": "mine" };
    const answer = await subject.post({ headers: sent, body });
    const stored = JSON.parse((await subject.delivery(answer.deliveryId)).headers);
    expect([answer.status, stored]).toMatchObject([200, sent]);
    expect(Object.keys(stored).filter((name) => name.startsWith("x-") && !(name in sent))).toEqual([]);
  });

  test("a large body is accepted whole", async () => {
    const body = subject.event().text.padEnd(2 * MiB);
    await subject.expectAccepted(await subject.send(body), body);
  });

  test("11 MiB gets 413 before its end, with or without a length", async () => {
    const { id, text } = subject.event();
    // Cut at any point this is still the same JSON, so a receiver that judged a truncated body would accept it.
    const { headers, body } = subject.simulator.sign(text.padEnd(11 * MiB));
    for (const [length, sent] of [
      [{ "content-length": String(body.length) }, 1024],
      [{}, 10.5 * MiB],
    ] as const) {
      const { outgoing, answer } = subject.open({ ...headers, ...length });
      outgoing.write(body.subarray(0, sent));
      const { deliveryId, ...refusal } = await answer;
      outgoing.destroy();
      expect(refusal).toEqual({
        status: 413,
        verdict: "rejected",
        reason: "body_too_large",
        message: "The body is over the limit of 10 MiB (10485760 bytes).",
      });
      const kept = (await subject.delivery(deliveryId)).body;
      expect(kept.toString().trimEnd()).toBe(text);
      expect(kept.length).toBeLessThan(MiB);
    }
    expect(await subject.job(id)).toBeUndefined();
  });
}
