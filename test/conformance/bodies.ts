import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { until } from "../support/waiting";
import type { Subject } from "./subject";

const withField = (text: string, field: string) => `{${field},${text.slice(1)}`;

/** Correctly signed bodies of every awkward kind. */
export function bodyTests(subject: Subject) {
  const { shape } = subject;

  test("bytes that a JSON round trip or text decoding would change are kept", async () => {
    const rewrites = [
      (text) => withField(text, '"cost": 1.0 '),
      (text) => JSON.stringify(JSON.parse(text), null, 2),
      (text) => `${JSON.stringify(JSON.parse(text), null, "\t").replaceAll("\n", "\r\n")}\r\n`,
      (text) => `\ufeff${text}`,
      (text) => Buffer.from(withField(text, '"note":"caf\xe9"'), "latin1"),
      (text) => withField(text, `"deep":${"[".repeat(50_000)}${"]".repeat(50_000)}`),
    ];
    for (const rewrite of rewrites) {
      const body = rewrite(subject.event().text);
      await subject.expectAccepted(await subject.send(body), body);
    }
  });

  test("a character split between chunks is whole again", async () => {
    const { id, text } = subject.event({ id: `😀${randomUUID()}` });
    const { headers, body } = subject.simulator.sign(text);
    const { outgoing, answer } = subject.open(headers);
    const middle = body.indexOf("😀") + 2;
    outgoing.write(body.subarray(0, middle), () => outgoing.end(body.subarray(middle)));
    await subject.expectAccepted(await answer, body);
    expect((await subject.job(id)).outcome).toBe("completed");
  });

  test("text that Postgres refuses is stored, and only derived text is cleaned", async () => {
    const { id, text } = subject.event({ error: "a\0b\ud83d", model: "m\0\ud83d" }, "failed");
    await subject.expectAccepted(await subject.send(text), text);
    const job = await subject.job(id);
    if (shape.error) expect(job.error.message).toContain("ab\ufffd");
    if (shape.model) expect(job.model).toBe("m\ufffd");

    const answer = await subject.send(subject.event({ name: "n\0\ud83d" }).text);
    expect(answer).toMatchObject({ status: 200, verdict: "unrecognized", reason: "unknown_event" });
    expect((await subject.delivery(answer.deliveryId)).raw_event).toBe("n\ufffd");
  });

  test("an id that cannot be a key is unrecognized", async () => {
    for (const id of ["", " ", {}, "a\nb", "a\0", "a\ud83d", "é".repeat(257), ".", ".."]) {
      const answer = await subject.send(subject.event({ id }).text);
      expect(answer, JSON.stringify(id)).toMatchObject({
        status: 200,
        verdict: "unrecognized",
        reason: "invalid_id",
      });
    }
    const undecodable = Buffer.from(subject.event({ id: "caf\xe9" }).text, "latin1");
    expect((await subject.send(undecodable)).reason).toBe("invalid_id");
    expect((await subject.send(subject.event({ id: undefined }).text)).reason).toBe("missing_id");
  });

  test("different ids never merge, and each is one segment of our URLs", async () => {
    const start = randomUUID();
    const ends = [
      "a",
      "A",
      "a ",
      "\u00e9",
      "e\u0301",
      "/../other?x",
      "%2F",
      "#",
      "=1+1",
      "<script>",
      '\\"{,}',
      "x".repeat(476),
    ];
    for (const id of ends.map((end) => start + end)) {
      expect((await subject.send(subject.event({ id }).text)).verdict, id).toBe("accepted");
      const { body } = await subject.api("GET", `/jobs/${subject.slug}/${encodeURIComponent(id)}`);
      expect(body).toMatchObject({ jobId: id, outcome: "completed", duplicates: 0 });
    }
  });

  test("numbers beyond 2^53 are forwarded digit for digit", async () => {
    const { id, text } = subject.event();
    await subject.send(withField(text, '"seed":9007199254740993'));
    const forward = await until(() => subject.forwardsOf(id)[0]);
    expect(forward).toMatchObject({
      verified: true,
      body: expect.stringContaining('"seed":9007199254740993'),
    });
  });

  test("what is authentic but no job event is kept, and claims no key", async () => {
    const { id, text } = subject.event();
    const cases = [
      ["[]", "unknown_event"],
      ["null", "unknown_event"],
      ["", "invalid_json"],
      [text.slice(0, -1), "invalid_json"],
      ['{"type":"ping"}', "unknown_event"],
      [subject.event({ id, name: "job.archived" }).text, "unknown_event"],
      [subject.event({ id, name: "constructor" }).text, "unknown_event"],
    ];
    for (const [body, reason] of cases) {
      const answer = await subject.send(body);
      expect(answer, body).toMatchObject({ status: 200, verdict: "unrecognized", reason });
      expect((await subject.delivery(answer.deliveryId)).body.toString()).toBe(body);
    }
    expect(await subject.job(id)).toBeUndefined();
    expect((await subject.send(text)).verdict).toBe("accepted");
  });

  test("an odd optional field loses only itself", async () => {
    const cases = [
      [
        { time: "soon", cost: "free" },
        { occurred_at: null, cost_usd: null },
      ],
      [
        { time: 1e300, cost: 1e300 },
        { occurred_at: null, cost_usd: null },
      ],
      [
        { time: "2027-01-02T10:00:00+02:00", cost: null },
        { occurred_at: shape.time ? new Date("2027-01-02T08:00:00Z") : null },
      ],
      [{ time: "9999-12-31T23:59:59.999Z", cost: 999_999_999.99 }, {}],
      [{ time: 0, cost: 1e-300 }, {}],
      [{ cost: "0.25" }, { cost_usd: shape.cost ? "0.2500000000" : null }],
      [{ result: null, model: { nested: true } }, { model: null }],
    ];
    for (const [changes, expected] of cases) {
      const { id, text } = subject.event(changes);
      expect((await subject.send(text)).verdict, text).toBe("accepted");
      expect(await subject.job(id), text).toMatchObject({ outcome: "completed", ...expected });
    }
  });

  if (shape.url) {
    test("only a web link becomes an output", async () => {
      for (const [url, kept] of [
        ["https://files.example.test/a.png", true],
        ["javascript:alert(1)", false],
      ]) {
        const { id, text } = subject.event({ url });
        await subject.send(text);
        expect(JSON.stringify((await subject.job(id)).outputs).includes(url as string)).toBe(kept);
      }
    });
  }
}
