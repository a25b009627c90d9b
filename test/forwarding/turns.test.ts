import { expect, test } from "vitest";
import { createDestination } from "@/lib/forwarding/destinations";
import { dueForwards } from "@/lib/forwarding/due";
import { deliver, SECRETS, sumeJob } from "../ingest/support";
import { useDatabase } from "../support/database";

useDatabase(SECRETS);

test("a slow app, with room for one forward at each read, gets the oldest as well as the newest", async () => {
  const { id } = await createDestination({ name: "App", url: "http://127.0.0.1:4000/never-called" });
  for (let count = 0; count < 6; count++) await deliver("sume", sumeJob(`job-${count}`));
  const firsts = new Set<string>();
  for (let read = 0; read < 40; read++) firsts.add((await dueForwards(id, [], 4)).items[0].event.jobId);
  expect([...firsts].sort()).toEqual(["job-0", "job-5"]);
});
