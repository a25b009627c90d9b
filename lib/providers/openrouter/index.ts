import { noSettings } from "../shared/settings";
import { unixSeconds } from "../signing/clock";
import { checkPlainSecret, entriesNamed, hexSignatures, hmac, hmacScheme } from "../signing/hmac";
import type { Provider } from "../types";
import { api } from "./api";
import { EVENTS, read } from "./read";

const SIGNATURE_HEADER = "x-openrouter-signature";

export const openrouter: Provider = {
  label: "OpenRouter",
  kinds: ["video", "batch"],
  events: EVENTS,
  hasExpiry: true,
  settingsSchema: noSettings,
  read,
  api,

  ...hmacScheme({
    label: "OpenRouter",
    header: SIGNATURE_HEADER,
    format: '"t=" and Unix seconds, then ",v1=" and 64 hex digits',
    separator: ",",
    keyOf: (secret) => Buffer.from(secret),
    timestampOf: (headers) => entriesNamed(headers[SIGNATURE_HEADER] ?? "", "t")[0],
    signedFields: (timestamp) => [timestamp],
    signaturesOf: (header) => hexSignatures(entriesNamed(header, "v1")),
  }),

  sendsUnsigned: {
    when: "OpenRouter sends webhooks unsigned until its workspace has a signing secret",
    fix: "Create a signing secret in the OpenRouter workspace's settings and enter it on this source. Then poll the job, since an unsigned request cannot be recovered.",
  },

  checkSecret: (secret) => checkPlainSecret(secret, /^sk-or-/),

  sign(body, secret, at) {
    const timestamp = String(unixSeconds(at));
    const signature = hmac(Buffer.from(secret), [timestamp], ",", body).toString("hex");
    return { [SIGNATURE_HEADER]: `t=${timestamp},v1=${signature}` };
  },

  sample({ jobId, outcome, at }) {
    const ending = {
      completed: { status: "completed", usage: { cost: 0.32, is_byok: false } },
      failed: { status: "failed", error: "Input image unreadable" },
      canceled: { status: "cancelled", error: "Stopped early" },
    }[outcome];
    const data = { id: jobId, generation_id: jobId, model: "example/video-1", ...ending };
    return Buffer.from(JSON.stringify({ type: `video.generation.${ending.status}`, created_at: at, data }));
  },

  guide: {
    steps: [
      "Create a signing secret in your OpenRouter workspace's settings. Until one exists, OpenRouter sends webhooks unsigned and they are rejected.",
      "Pass this source's URL as callback_url in each video or batch request, or make it the workspace's default. OpenRouter accepts only a public HTTPS URL.",
      "Add an API key to poll for lost webhooks and to copy videos that need the key.",
    ],
    requestExample:
      '{\n  "model": "example/video-1",\n  "prompt": "A kite over the sea",\n  "callback_url": "{url}"\n}',
    queryExample: "customer=acme&order=7",
    secretHint: "From the workspace's settings at OpenRouter. One secret covers video and batch.",
    apiKeyHint:
      "A key of the workspace that submits the jobs. OpenRouter cannot redeliver, so Landfall polls instead.",
    settingFields: [],
  },
};
