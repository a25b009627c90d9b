// Compiled beside the generated types, and never run: each expected error fails the check if it goes away.
import createClient from "openapi-fetch";
import type { Delivery, Destination, Forward, Job, Output, paths, webhooks } from "./landfall";

export function forwards(forward: Forward, job: Job, delivery: Delivery) {
  forward.data.outputs satisfies Output[];
  forward.data.error satisfies Job["error"];
  if (forward.type === "job.failed") forward.data.outcome satisfies "failed";
  if (forward.type === "job.given_up") forward.data.rank satisfies 0;
  else forward.data.rawEvent satisfies string;
  if (forward.type === "job.updated")
    forward satisfies webhooks["job.updated"]["post"]["requestBody"]["content"]["application/json"];

  // @ts-expect-error There is no such type.
  forward.type === "job.started";
  // @ts-expect-error The cost may be unknown.
  forward.data.costUsd satisfies number;
  // @ts-expect-error The API has this field, but a forward does not.
  forward.data.duplicates;
  // @ts-expect-error An output may have no file.
  job.outputs[0]?.file.url;
  // @ts-expect-error A verdict is not an outcome.
  delivery.verdict satisfies Job["outcome"];
}

export async function calls({ id }: Destination) {
  const api = createClient<paths>();
  // Fields with defaults may be left out, and an id goes from a reply into a path as it is.
  await api.POST("/api/v1/destinations/{id}/rotate", { params: { path: { id } }, body: {} });
  await api.POST("/api/v1/invitations", { body: { email: "a@example.test" } });
  await api.GET("/api/v1/jobs", { params: { query: { outcome: ["failed"], hasCost: true, limit: 5 } } });
  const price = await api.POST("/api/v1/prices", { body: { model: "m", usd: 1, per: "job" } });
  price.data?.usd satisfies number | undefined;
  const { data: reply } = await api.POST("/api/v1/jobs", { body: [{ source: "sume", jobId: "a" }] });
  if (reply) ("data" in reply ? reply.data[0]?.jobId : reply.jobId) satisfies string | undefined;

  // @ts-expect-error There is no such outcome.
  await api.GET("/api/v1/jobs", { params: { query: { outcome: ["done"] } } });
  // @ts-expect-error The job's id is missing.
  await api.POST("/api/v1/jobs", { body: { source: "sume" } });
  // @ts-expect-error An expired job cannot count as completed.
  await api.POST("/api/v1/sources", { body: { slug: "s", provider: "sume", expiredAs: "completed" } });
}
