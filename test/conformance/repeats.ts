import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { until } from "../support/waiting";
import type { Subject } from "./subject";

export function repeatTests(subject: Subject) {
  const { shape } = subject;

  test("50 copies at once over two instances are one event and one forward", async () => {
    const { id, text } = subject.event();
    const signed = subject.simulator.sign(text);
    const answers = await Promise.all(
      Array.from({ length: 50 }, (_, copy) => subject.post(signed, { instance: copy % 2 })),
    );
    expect(answers.map(({ status, verdict }) => `${status} ${verdict}`).sort()).toEqual([
      "200 accepted",
      ...Array(49).fill("200 duplicate"),
    ]);
    expect(await subject.job(id)).toMatchObject({ duplicates: 49, conflicting: false });

    const count = async (table: string) =>
      (await subject.rig.pool.query(`SELECT FROM ${table} WHERE job_id = $1`, [id])).rowCount;
    expect([await count("events"), await count("forwards"), await count("deliveries")]).toEqual([1, 1, 50]);
    expect((await until(() => subject.forwardsOf(id)[0])).json.type).toBe("job.completed");
  });

  test("a repeat whose body differs is still a duplicate", async () => {
    const { id, text } = subject.event();
    await subject.send(text);
    expect(
      (await subject.send(subject.event({ id, time: "2030-01-01T00:00:00Z" }).text.concat(" "))).verdict,
    ).toBe("duplicate");
  });

  async function stateAfter(order: ("completed" | "failed" | null)[]) {
    const id = randomUUID();
    const times = {
      completed: "2027-01-02T08:00:00Z",
      failed: "2027-01-02T08:01:00Z",
      null: "2027-01-02T08:02:00Z",
    };
    for (const ending of order)
      await subject.send(subject.event({ id, time: times[`${ending}`] }, ending).text);
    const { outcome, raw_event, conflicting, error, model, cost_usd } = await subject.job(id);
    return { outcome, raw_event, conflicting, error, model, cost_usd };
  }

  if (shape.oneKeyPerJob) {
    test("a repeat that disagrees marks the job and changes no outcome", async () => {
      expect(await stateAfter(["completed", "failed"])).toMatchObject({
        outcome: "completed",
        conflicting: true,
      });
    });
  } else {
    test("two endings give the same state in either order", async () => {
      const inOrder = await stateAfter(["completed", "failed"]);
      expect(inOrder).toMatchObject({ outcome: shape.time ? "failed" : "completed", conflicting: true });
      expect(await stateAfter(["failed", "completed"])).toEqual(inOrder);
    });
  }

  if (shape.sendsProgress) {
    test("progress keeps a job pending and never undoes its ending", async () => {
      expect((await stateAfter([null])).outcome).toBe("pending");
      const inOrder = await stateAfter([null, "completed"]);
      expect(inOrder).toMatchObject({ outcome: "completed", conflicting: false });
      expect(await stateAfter(["completed", null])).toEqual(inOrder);
    });
  }
}
