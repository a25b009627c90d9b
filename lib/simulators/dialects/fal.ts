import { createHash, createPrivateKey, createPublicKey, randomUUID, sign } from "node:crypto";
import { MEDIA_TYPES } from "../media";
import type { Dialect, Reply, RouteCall, SimulatedJob, World } from "../types";
import { randomHex, succeeded } from "./shared";

const PKCS8_ED25519_PREFIX = "302e020100300506032b657004220420";

/** This simulator's "secret" is its private key's 32 bytes, in hex. */
function privateKey(secret: string) {
  return createPrivateKey({
    format: "der",
    type: "pkcs8",
    key: Buffer.from(PKCS8_ED25519_PREFIX + secret, "hex"),
  });
}

function resultOf(job: SimulatedJob, world: World) {
  if (!succeeded(job)) return { detail: [{ loc: ["body"], msg: job.error, type: "value_error" }] };
  const file = { url: world.mediaUrl(job), content_type: MEDIA_TYPES[job.media].contentType };
  return job.media === "image" ? { images: [file], prompt: job.prompt } : { [job.media]: file };
}

function poll(job: SimulatedJob, { world, url }: RouteCall): Reply {
  const app = job.model.split("/").slice(0, 2).join("/");
  if (!url.pathname.startsWith(`/${app}/requests/`))
    return { status: 404, json: { detail: "No such request" } };
  if (url.pathname.endsWith("/status")) {
    return { json: { request_id: job.id, status: job.ending === null ? "IN_PROGRESS" : "COMPLETED" } };
  }
  if (job.ending === null) return { status: 400, json: { detail: "Request is still in progress" } };
  return { status: succeeded(job) ? 200 : 422, json: resultOf(job, world) };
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
    const ending = succeeded(job) ? { status: "OK" } : { status: "ERROR", error: "Invalid status code: 422" };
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
