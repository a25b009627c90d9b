import { createHash, createPrivateKey, createPublicKey, randomUUID, sign } from "node:crypto";
import { MEDIA_TYPES } from "../media";
import type { Cause, Dialect, Reply, RouteCall, SimulatedJob, World } from "../types";
import { randomHex, runSeconds, succeeded } from "./shared";

const PKCS8_ED25519_PREFIX = "302e020100300506032b657004220420";

const FAILURES: Record<Cause, SimulatedJob["modelFailure"]> = {
  content_policy: { status: 422, errorType: "content_policy_violation" },
  invalid_input: { status: 422, errorType: "image_load_error" },
  rate_limited: { status: 500, errorType: "concurrent_requests_limit" },
  billing: { status: 402 },
  timeout: { status: 504, errorType: "request_timeout" },
  provider_error: { status: 503, errorType: "runner_disconnected" },
};

const failureOf = (job: SimulatedJob) => job.modelFailure ?? (job.cause && FAILURES[job.cause]);

/** This simulator's "secret" is its private key's 32 bytes, in hex. */
function privateKey(secret: string) {
  return createPrivateKey({
    format: "der",
    type: "pkcs8",
    key: Buffer.from(PKCS8_ED25519_PREFIX + secret, "hex"),
  });
}

/** The result route repeats this status, and an `ERROR` webhook quotes it. */
function modelStatus(job: SimulatedJob): number {
  if (succeeded(job)) return 200;
  return job.ending === "canceled" ? 499 : (failureOf(job)?.status ?? 422);
}

function resultOf(job: SimulatedJob, world: World) {
  const status = modelStatus(job);
  if (status === 499) return { detail: "Request was cancelled", error_type: "client_cancelled" };
  const type = failureOf(job)?.errorType;
  if (status === 422) {
    return {
      detail: [{ loc: ["body"], msg: job.error, type: type ?? "value_error", input: { prompt: job.prompt } }],
    };
  }
  if (status !== 200) return { detail: job.error, error_type: type };
  const file = { url: world.mediaUrl(job), content_type: MEDIA_TYPES[job.media].contentType };
  return job.media === "image" ? { images: [file], prompt: job.prompt } : { [job.media]: file };
}

function poll(job: SimulatedJob, { world, url }: RouteCall): Reply {
  const app = job.model.split("/").slice(0, 2).join("/");
  if (!url.pathname.startsWith(`/${app}/requests/`))
    return { status: 404, json: { detail: "No such request" } };
  if (url.pathname.endsWith("/status")) {
    if (job.ending === null) return { json: { request_id: job.id, status: "IN_PROGRESS" } };
    return {
      json: { request_id: job.id, status: "COMPLETED", metrics: { inference_time: runSeconds(job) } },
    };
  }
  if (job.ending === null) return { status: 400, json: { detail: "Request is still in progress" } };
  if (job.resultRemoved) return { status: 404, json: { detail: "Request not found" } };
  return { status: modelStatus(job), json: resultOf(job, world) };
}

export const fal: Dialect = {
  defaults: { kind: "request", model: "fal-ai/flux/dev", media: "image" },
  api: { keyPrefix: "fal-", scheme: "Key", errorBody: (_status, detail) => ({ detail }) },
  newId: () => randomUUID(),
  newSecret: () => randomHex(64),
  settings: (world) => ({ userId: world.userId, keysUrl: `${world.url}/.well-known/jwks.json` }),

  sign(body, { secret, timestamp, messageId, userId }) {
    const message = [messageId, userId, timestamp, createHash("sha256").update(body).digest("hex")].join(
      "\n",
    );
    return {
      "x-fal-webhook-request-id": messageId,
      "x-fal-webhook-user-id": userId,
      "x-fal-webhook-timestamp": timestamp,
      "x-fal-webhook-signature": sign(null, Buffer.from(message), privateKey(secret)).toString("hex"),
    };
  },

  webhookBody(job, world) {
    const ids = { request_id: job.id, gateway_request_id: job.id };
    if (job.ending === "degraded") {
      return { ...ids, status: "OK", payload: null, payload_error: "The result is not valid JSON." };
    }
    const ending = succeeded(job)
      ? { status: "OK" }
      : { status: "ERROR", error: `Invalid status code: ${modelStatus(job)}` };
    return { ...ids, ...ending, payload: resultOf(job, world) };
  },

  routes: [
    {
      path: /^\/\.well-known\/jwks\.json$/,
      needsKey: false,
      reply: ({ world }: RouteCall) => ({
        json: { keys: [createPublicKey(privateKey(world.secret)).export({ format: "jwk" })] },
      }),
    },
    { jobPath: /^\/[^/]+\/[^/]+\/requests\/([^/]+)(?:\/status)?$/, reply: poll },
  ],
};
