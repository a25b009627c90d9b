import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { withApiHeaders } from "@/lib/api/security-headers";
import { createDestination } from "@/lib/forwarding/destinations";
import { jobDetail } from "@/lib/jobs/detail";
import { downloadOutput } from "@/lib/jobs/download";
import { exportJobs } from "@/lib/jobs/export";
import { jobListQuery } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { concerns } from "@/lib/overview/attention";
import { overview } from "@/lib/overview/overview";
import { requireApiAccess } from "@/lib/polling/api-access";
import { noteFailure, noteSuccess, reserve } from "@/lib/polling/budget";
import { ProviderApiError } from "@/lib/providers/api-error";
import { createSource } from "@/lib/sources/create";
import { query, useDatabase } from "../support/database";

const database = useDatabase();

async function insertJobs(sourceId: number, jobs: object[]) {
  const defaults = { source_id: sourceId, created_at: new Date(), outcome: "completed", test: false };
  await query(
    database.url,
    `INSERT INTO jobs (source_id, job_id, created_at, updated_at, outcome, model, cost_usd, error, outputs, test)
     SELECT source_id, job_id, created_at, created_at, outcome, model, cost_usd, error, outputs, test
     FROM json_populate_recordset(NULL::jobs, $1)`,
    [JSON.stringify(jobs.map((job) => ({ ...defaults, ...job })))],
  );
}

test.each([
  [{ outcome: "done" }, "must be one of"],
  [{ outcom: "failed" }, "outcom"],
  [{ from: "01/02/2027" }, "ISO"],
  [{ from: "2027-02-01", to: "2027-01-01" }, "later than"],
  [{ metadataKey: "orderId" }, "together"],
])("the filter %j is refused with its cause", (filter, cause) => {
  expect(jobListQuery.safeParse(filter).error?.message).toContain(cause);
});

test("a made-up cursor is refused, and years at either end of time are not", async () => {
  await expect(listJobs({}, { limit: 1, cursor: "abc" })).rejects.toMatchObject({ code: "invalid_request" });
  const { limit, ...filter } = jobListQuery.parse({ from: "0000-01-01", to: "9999-12-31T23:59:59-12:00" });
  expect(await listJobs(filter, { limit })).toEqual({ data: [], nextCursor: null });
});

test("the overview keeps unknown cost apart from zero, groups errors and leaves out test jobs", async () => {
  const at = { created_at: "2026-03-01T10:07:00Z" };
  await insertJobs(1, [
    { ...at, job_id: "a", model: "paid", cost_usd: 0.1 },
    { ...at, job_id: "b", model: "paid", cost_usd: 0.2 },
    { ...at, job_id: "c", model: "paid", outcome: "failed", error: { message: "HTTP 500 in req_8f3a9bc1" } },
    { ...at, job_id: "d", model: "free", cost_usd: 0 },
    { ...at, job_id: "e", outcome: "failed", error: { message: "HTTP 500 in req_77aa01fe" } },
    { ...at, job_id: "landfall-test-1", model: "paid", cost_usd: 9, test: true },
    { job_id: "later", created_at: "2026-03-02T00:00:00Z" },
  ]);
  for (const from of ["2026-03-01T00:00Z", "2026-03-01T10:06Z"]) {
    expect(await overview({ from: new Date(from), to: new Date("2026-03-02") })).toMatchObject({
      total: { jobs: 5, successRate: 0.6, spendUsd: 0.3, unknownCost: 2 },
      sources: [{ source: "sume", jobs: 5 }],
      models: [
        { model: "paid", jobs: 3, failed: 1, spendUsd: 0.3, unknownCost: 1 },
        { model: null, successRate: 0, spendUsd: null },
        { model: "free", spendUsd: 0, unknownCost: 0 },
      ],
      errors: [{ error: "HTTP 500 in *", jobs: 2 }],
    });
  }
});

test("late and missed jobs need attention, and their links find them", async () => {
  expect(await concerns()).toEqual([]);
  await insertJobs(
    2,
    ["late", "lost", "early"].map((job_id) => ({ job_id, outcome: "pending" })),
  );
  await query(
    database.url,
    `INSERT INTO polls (source_id, job_id, reason, overdue_at, given_up_at) VALUES
       (2, 'late', 'expected', now(), NULL), (2, 'lost', 'expected', now(), now()),
       (2, 'early', 'expected', now() + interval '1 hour', NULL);
     INSERT INTO missed_jobs (source_id, job_id, kind, status, finished_at, automatic)
       VALUES (1, 'unseen', 'job', 'completed', now(), true)`,
  );
  const found = await concerns();
  expect(found.map(({ title }) => title)).toEqual([
    "1 job given up at openrouter",
    "1 job missed at sume",
    "1 job overdue at openrouter",
  ]);
  const linked = async (path: string) => {
    const { limit, ...filter } = jobListQuery.parse(
      Object.fromEntries(new URLSearchParams(path.split("?")[1])),
    );
    return (await listJobs(filter, { limit })).data;
  };
  expect(await linked(found[0].path)).toMatchObject([{ jobId: "lost", watch: "given_up" }]);
  expect(await linked(found[2].path)).toMatchObject([{ jobId: "late", watch: "overdue" }]);
});

test("dead forwards and failing calls need attention, and an alert takes in the count of its rows", async () => {
  const source = await createSource({
    slug: "keyed",
    provider: "sume",
    apiUrl: "http://127.0.0.1:9",
    apiKey: "revoked",
  });
  const access = requireApiAccess(source);
  await reserve(access, "reads", "person");
  await noteFailure(access, "reads", new ProviderApiError("unauthorized", "Sume answered 401."));
  const { id } = await createDestination({ name: "Shop", url: "http://127.0.0.1:9/hook" });
  await query(
    database.url,
    `INSERT INTO forwards (destination_id, source_id, job_id, event_key, job_created_at, job_seq, state)
     SELECT ${id}, 1, n, n, now(), n, CASE WHEN n < 3 THEN 'dead' ELSE 'delivered' END FROM generate_series(1, 3) AS n;
     INSERT INTO missed_jobs (source_id, job_id, kind, status, finished_at, automatic)
       VALUES (${source.id}, 'unseen', 'job', 'completed', now(), true);
     INSERT INTO alerts (kind, subject_id, title, detail, path, cleared_at) VALUES
       ('jobs_missed', ${source.id}, 'Missed jobs', 'Import them.', '/sources/keyed#missed-jobs', NULL),
       ('source_silent', ${source.id}, 'Silent', 'No longer so.', '/jobs?source=keyed', now())`,
  );
  const found = async () => (await concerns()).filter(({ path }) => /keyed|destinations/.test(path));
  expect(await found()).toMatchObject([
    { kind: "alert", title: "Missed jobs", detail: "1 job missed at keyed. Import them." },
    { title: "2 dead forwards to Shop", path: `/destinations/${id}?state=dead` },
    { title: "Source keyed's calls to Sume are failing", detail: "Sume answered 401." },
  ]);
  await noteSuccess(access, "reads");
  expect((await found()).map(({ kind }) => kind)).toEqual(["alert", "dead_forwards"]);
});

test("a job's deliveries come a hundred at a time, and unfolded retry claims count", async () => {
  await insertJobs(1, [{ job_id: "busy" }]);
  await query(
    database.url,
    `INSERT INTO deliveries (id, source_id, received_at, verdict, job_id, headers, body_size)
     SELECT gen_random_uuid(), 1, now(), 'duplicate', 'busy', '{}', 0 FROM generate_series(1, 130);
     INSERT INTO retry_claims (source_id, job_id, count) VALUES (1, 'busy', 3)`,
  );
  const first = await jobDetail("sume", "busy");
  const second = await jobDetail("sume", "busy", first.nextDeliveryCursor!);
  expect(new Set([...first.deliveries, ...second.deliveries].map(({ id }) => id)).size).toBe(130);
  expect(second).toMatchObject({ nextDeliveryCursor: null, retries: 3 });
  await expect(jobDetail("sume", "nobody")).rejects.toMatchObject({ code: "not_found" });
});

test("exports hold every match once, and CSV keeps formulas as text", async () => {
  const plain = Array.from({ length: 2100 }, (_, index) => ({
    job_id: `export-${index}`,
    model: "exported",
  }));
  await insertJobs(1, [...plain, { job_id: "=1+1", model: "exported", error: { message: ' @SUM(A1),"x"' } }]);

  const lines = (await (await exportJobs({ model: ["exported"] }, "jsonl")).text()).trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).jobId).sort()).toEqual(
    ["=1+1", ...plain.map((job) => job.job_id)].sort(),
  );

  const csv = (await (await exportJobs({ model: ["exported"] }, "csv")).text()).trimEnd().split("\n");
  expect(csv).toHaveLength(2102);
  expect(csv[0]).toBe(
    "source,provider,jobId,outcome,rawEvent,model,costUsd,error,errorCode,duplicates,retries,degraded,overflow," +
      "conflicting,test,via,forwarding,forwardAttempts,createdAt,occurredAt,outputs,metadata,files," +
      "prompt,estimatedUsd,durationSeconds,queuedSeconds,errorCategory,errorRetryable",
  );
  expect(csv[1]).toContain(`sume,sume,'=1+1,completed,,exported,,"' @SUM(A1),""x"""`);
  expect(await (await exportJobs({ model: ["absent"] }, "csv")).text()).toBe(`${csv[0]}\n`);
});

describe("a keyed download", () => {
  const seen: { url?: string; authorization?: string; range?: string }[] = [];
  const provider = createServer(({ url, headers: { authorization, range } }, response) => {
    seen.push({ url, authorization, range });
    if (url?.includes("/html/"))
      response.writeHead(200, { "content-type": "text/html" }).end("<script></script>");
    else if (url?.includes("/moved/")) response.writeHead(302, { location: "/store" }).end();
    else if (url?.includes("/gone/")) response.writeHead(410).end();
    else response.writeHead(206, { "content-type": "video/mp4", "content-range": "bytes 2-4/9" }).end("234");
  });
  let origin: string;
  const download = (index: number) =>
    downloadOutput("videos", "clip", index, new Request(origin, { headers: { range: "bytes=2-4" } }));

  beforeAll(async () => {
    await new Promise<void>((resolve) => provider.listen(0, "127.0.0.1", resolve));
    origin = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
    const source = await createSource({
      slug: "videos",
      provider: "openrouter",
      apiUrl: origin,
      apiKey: "sk-or-test",
    });
    const keyed = (url: string) => ({ url, kind: "video", expiresAt: null, needsKey: true });
    const content = (id: string) => `${origin}/api/v1/videos/${id}/content`;
    const outputs = [
      ...["clip", "html", "moved", "gone"].map((id) => keyed(content(id))),
      keyed(content("clip").replace("127.0.0.1", "localhost")),
      { ...keyed(content("clip")), needsKey: false },
    ];
    await insertJobs(source.id, [{ job_id: "clip", outputs }]);
  });
  afterAll(() => void provider.close());

  test("passes a range on, with the key", async () => {
    const reply = await download(0);
    expect([reply.status, reply.headers.get("content-range"), await reply.text()]).toEqual([
      206,
      "bytes 2-4/9",
      "234",
    ]);
    expect(seen.at(-1)).toMatchObject({ authorization: "Bearer sk-or-test", range: "bytes=2-4" });
  });

  test("is never served as a page", async () => {
    const { headers } = await download(1);
    expect([headers.get("content-type"), headers.get("content-disposition")]).toEqual([
      "application/octet-stream",
      "attachment",
    ]);
  });

  test("leaves a redirect to the browser, and says when the file is gone", async () => {
    expect(withApiHeaders(await download(2)).headers.get("location")).toBe(`${origin}/store`);
    expect(seen.map(({ url }) => url)).not.toContain("/store");
    await expect(download(3)).rejects.toMatchObject({ code: "not_found" });
  });

  test("fetches nothing from another origin, and no public link", async () => {
    const before = seen.length;
    await expect(download(4)).rejects.toMatchObject({ code: "conflict" });
    await expect(download(5)).rejects.toMatchObject({ code: "not_found" });
    expect(seen).toHaveLength(before);
  });
});
