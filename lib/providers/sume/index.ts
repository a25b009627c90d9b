import { noSettings } from "../shared/settings";
import { unixSeconds } from "../signing/clock";
import { checkPlainSecret, entriesNamed, hexSignatures, hmac, hmacScheme } from "../signing/hmac";
import type { Provider } from "../types";
import { api } from "./api";
import { JOB_EVENTS, RUN_OUTCOMES, read } from "./read";

const SIGNATURE_HEADER = "x-sume-webhook-signature";
const TIMESTAMP_HEADER = "x-sume-webhook-timestamp";

export const sume: Provider = {
  label: "Sume",
  kinds: ["job", "run"],
  events: new Map([...JOB_EVENTS, ...RUN_OUTCOMES]),
  hasExpiry: false,
  settingsSchema: noSettings,
  read,
  api,

  ...hmacScheme({
    label: "Sume",
    header: SIGNATURE_HEADER,
    format: `"sume-v1=" and 64 hex digits, sent with Unix seconds in ${TIMESTAMP_HEADER}`,
    separator: ".",
    keyOf: (secret) => Buffer.from(secret),
    timestampOf: (headers) => headers[TIMESTAMP_HEADER]?.trim(),
    signedFields: (timestamp) => [timestamp],
    signaturesOf: (header) => hexSignatures(entriesNamed(header, "sume-v1")),
    mistakenKey: {
      keyOf: (secret) => Buffer.from(secret.replace(/^whsec_/, ""), "base64"),
      message:
        "The secret is right, but the sender decoded it from base64, where Sume uses its text as the key.",
      fix: "Change the sender to use the whole secret as it stands, prefix included, then send it again.",
    },
  }),

  checkSecret: (secret) => checkPlainSecret(secret, /^sume_live_/),

  sign(body, secret, at) {
    const timestamp = String(unixSeconds(at));
    const signature = hmac(Buffer.from(secret), [timestamp], ".", body).toString("hex");
    return { [TIMESTAMP_HEADER]: timestamp, [SIGNATURE_HEADER]: `sume-v1=${signature}` };
  },

  sample({ jobId, outcome }) {
    const ending = {
      completed: { status: "OK", payload: { artifacts: [] } },
      failed: { status: "ERROR", error: { code: "generation_rejected", message: "Input was not accepted." } },
      canceled: { status: "ERROR", error: { code: "canceled", message: "Stopped on request." } },
    }[outcome];
    return Buffer.from(
      JSON.stringify({ event: `job.${outcome}`, request_id: jobId, job_id: jobId, ...ending }),
    );
  },

  guide: {
    steps: [
      "Copy your workspace's signing secret from the Webhooks page of Sume's dashboard.",
      "Pass this source's URL as webhook_url in each request (callback_url for /v1/videos). Sume accepts only a public HTTPS URL.",
      "Add an API key to use Redeliver and polling, and to fill in the model and cost, which Sume's webhooks leave out.",
    ],
    requestExample: '{\n  "prompt": "A kite over the sea",\n  "webhook_url": "{url}"\n}',
    queryExample: "customer=acme&order=7",
    secretHint: "From the Webhooks page of Sume's dashboard. Paste all of it, prefix included.",
    apiKeyHint:
      "Starts with sume_live_. Redeliver needs the jobs:write scope. For a Sume Open key, set the API URL to https://api.open.sume.com.",
    settingFields: [],
  },
};
