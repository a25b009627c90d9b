import fc from "fast-check";
import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { getDelivery } from "@/lib/deliveries/detail";
import { recoverDelivery } from "@/lib/deliveries/recovery/recover-one";
import { MAX_QUERY_BYTES } from "@/lib/ingest/limits";
import { labelsOf, maskedQuery, queryOfTarget } from "@/lib/ingest/query";
import { storeArrivals } from "@/lib/ingest/store";
import { expectJobs } from "@/lib/polling/expect";
import { jobEvent } from "@/lib/providers/shared/events";
import { eraseJob } from "@/lib/retention/erase";
import { allSources, requireSource, sourcesChanged } from "@/lib/sources/cache";
import { createSource } from "@/lib/sources/create";
import { updateSource } from "@/lib/sources/update";
import { completed, newSlug, recoverAll, send, storedRow, sumeSource } from "../deliveries/support";
import { useDatabase } from "../support/database";
import { deliver, jobNamed, SECRETS, sumeJob } from "./support";

useDatabase({ ...SECRETS, LANDFALL_LOG_LEVEL: "error" });

const metadataOf = (query: string) => labelsOf(maskedQuery(query, []) ?? "")?.metadata;

test.each([
  ["customer=acme&order=7", { customer: "acme", order: "7" }],
  ["name=Zo%C3%AB+%26+co&sum=1%2B1=2", { name: "Zoë & co", sum: "1+1=2" }],
  ["a=first&a=second&&b=&c&=d", { a: "first" }],
  ["bad=%zz%&cut=%C3&nul=a%00b&%00=x&+padded+=+1+", { bad: "%zz%", cut: "\ufffd", nul: "ab", padded: "1" }],
  ["__proto__=x&constructor=y", { constructor: "y" }],
  [`a=1&long=${"x".repeat(MAX_QUERY_BYTES)}&b=2`, { a: "1", b: "2" }],
  [queryOfTarget(`/?raw=${Buffer.from("Zoë #1").toString("latin1")}`), { raw: "Zoë #1" }],
])("a query is read as text (%#)", (query, metadata) => {
  expect(metadataOf(query)).toEqual(metadata);
});

test.each(
  "token api_key apiKey KEY secret password authorization author_token session code sig X-Amz-Signature x-vercel-protection-bypass %74oken".split(
    " ",
  ),
)("%s is masked, and is no metadata", (name) => {
  expect(maskedQuery(`a=1&${name}=hunter2`, [])).toBe(`a=1&${name}=[masked]`);
  expect(metadataOf(`a=1&${name}=hunter2`)).toEqual({ a: "1" });
});

test("ordinary names that hold such a word are kept", () => {
  const names = "author authorId zipcode country_code design signup keyword keyframes turkey max_tokens";
  const metadata = Object.fromEntries(names.split(" ").map((name) => [name, "1"]));
  expect(metadataOf(String(new URLSearchParams(metadata)))).toEqual(metadata);
});

test("our own secrets are masked however they are escaped", async () => {
  const secret = "s3cret+with/odd&chars=";
  await sumeSource(secret);
  for (const spelling of [secret, encodeURIComponent(secret), secret.replace("&", "%26")]) {
    const query = maskedQuery(`a=1&note=${spelling}&${spelling}`, await allSources());
    expect(query).toBe("a=1&note=[masked]&[masked]");
    expect(labelsOf(query!)?.metadata).toEqual({ a: "1" });
  }
});

test("whatever the query, the webhook is stored, and masking again changes nothing", async () => {
  const piece = fc.oneof(
    fc.constantFrom("&", "=", "%", "%00", "%ED%A0%80", "%5Cu0000", "+", "#", "model=", "key=", "[masked]"),
    fc.string({ unit: fc.nat(255).map((byte) => String.fromCharCode(byte)) }),
  );
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 20 }), async (pieces) => {
      const query = queryOfTarget(`/?${pieces.join("")}`);
      const { body } = await deliver("sume", sumeJob(`odd_${run++}`), { query });
      expect(body.verdict).toBe("accepted");
      const stored = (await storedRow(body.deliveryId)).query ?? "";
      expect(maskedQuery(stored, []) ?? "").toBe(stored);
    }),
    { seed: 20270106, numRuns: 60 },
  );
});

test("only the first delivery labels a job, even if it had no query", async () => {
  await Promise.all(
    ["acme", "other"].map((name) => deliver("sume", sumeJob("first"), { query: `customer=${name}` })),
  );
  await deliver("sume", sumeJob("first"), { query: "customer=other&order=7&model=m" });
  expect(await jobNamed("first")).toEqual(
    expect.objectContaining({ metadata: { customer: "acme" }, model: null, duplicates: 2 }),
  );
  await deliver("sume", sumeJob("bare"));
  await deliver("sume", sumeJob("bare"), { query: "customer=other" });
  expect((await jobNamed("bare"))?.metadata).toBeNull();
});

test("in every order, the app's keys win over the URL's, and any other model over the URL's", async () => {
  const source = await requireSource("sume");
  const steps = {
    webhook: (jobId: string) => deliver("sume", sumeJob(jobId), { query: "customer=url&order=7&model=url" }),
    app: async (jobId: string) => {
      await expectJobs([{ source, jobId, metadata: { order: 1, earlier: true } }]);
      await expectJobs([{ source, jobId, metadata: { customer: "app" } }]);
    },
    appModel: (jobId: string) => expectJobs([{ source, jobId, model: "app" }]),
    poll: (jobId: string) => poll(jobId, null),
    pollModel: (jobId: string) => poll(jobId, "provider"),
  };
  function poll(jobId: string, model: string | null) {
    const event = jobEvent("completed", {
      jobId,
      kind: "job",
      dedupeKey: jobId,
      rawEvent: "completed",
      model,
    });
    const reply = { body: Buffer.from("{}"), at: new Date() };
    return storeArrivals([{ source, poll: reply, reading: { ok: true, event } }], db());
  }
  const orders = fc
    .constantFrom([], ["appModel"], ["pollModel"])
    .chain((extra) =>
      fc.shuffledSubarray(["webhook", "app", "poll", ...extra], { minLength: 3 + extra.length }),
    );
  let run = 0;
  await fc.assert(
    fc.asyncProperty(orders, async (order) => {
      const jobId = `order_${run++}`;
      for (const step of order) await steps[step](jobId);
      const { metadata, model } = (await jobNamed(jobId))!;
      expect(metadata).toEqual({ customer: "app", order: "7", model: "url" });
      expect(model).toBe(
        order.includes("appModel") ? "app" : order.includes("pollModel") ? "provider" : "url",
      );
    }),
    { seed: 20270107, numRuns: 30 },
  );
});

test("an erased job takes no metadata, and keeps no repeat's query", async () => {
  await expectJobs([{ source: await requireSource("sume"), jobId: "erased" }]);
  await eraseJob("sume", "erased");
  await deliver("sume", sumeJob("erased"), { query: "customer=acme&model=m" });
  const { body } = await deliver("sume", sumeJob("erased"), { query: "customer=acme" });
  expect(await jobNamed("erased")).toMatchObject({ outcome: "completed", metadata: null, model: null });
  expect((await storedRow(body.deliveryId)).query).toBeNull();
});

test("a rejected delivery keeps its query within the budget, and recovery sets it", async () => {
  const slug = await sumeSource("the-old-secret");
  const query = "customer=acme&note=the-new-secret";
  const { deliveryId } = await send(slug, "the-new-secret", completed("recovered"), { query });
  const row = await storedRow(deliveryId);
  expect(row.budgetedBytes).toBe(row.headers.length + query.length + row.bodySize);

  await updateSource(slug, { secrets: ["the-new-secret"] });
  expect((await getDelivery(deliveryId)).query).toBe("customer=acme&note=[masked]");
  await recoverAll({ source: slug });
  expect((await storedRow(deliveryId)).query).toBe("customer=acme&note=[masked]");
  expect((await jobNamed("recovered"))?.metadata).toEqual({ customer: "acme" });
});

test("with the setting off no query is stored, nor for an unknown slug once it is off everywhere", async () => {
  const [slug, secret, options] = [newSlug(), "a-private-secret", { query: "customer=acme" }];
  const queryOf = async ({ deliveryId }) => (await storedRow(deliveryId)).query;
  const astray = await send(slug, secret, completed("astray"), options);
  expect(await queryOf(astray)).toBe("customer=acme");

  await createSource({ slug, provider: "sume", secrets: [secret], urlMetadata: false });
  await recoverDelivery(astray.deliveryId);
  expect(await queryOf(astray)).toBeNull();
  expect(await queryOf(await send(slug, "wrong", completed("private"), options))).toBeNull();
  expect(await queryOf(await send(slug, secret, completed("private"), options))).toBeNull();
  for (const id of ["astray", "private"]) expect(await jobNamed(id)).toMatchObject({ metadata: null });

  await db().source.updateMany({ data: { urlMetadata: false } });
  sourcesChanged();
  expect(await queryOf(await send(newSlug(), secret, completed("astray"), options))).toBeNull();
});
