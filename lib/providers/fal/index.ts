import { z } from "zod";
import { optionalText } from "../shared/settings";
import type { Provider } from "../types";
import { api } from "./api";
import { read, STATUSES } from "./read";
import { DEFAULT_KEYS_URL, signing, verify } from "./verify";

export const fal: Provider = {
  label: "fal",
  kinds: ["request"],
  events: STATUSES,
  hasExpiry: false,
  signing,
  verify,
  read,
  api,
  isSigned: (headers) => Boolean(headers[signing.header]),
  checkSecret: () =>
    "fal signs with published keys and has no signing secret. Enter your fal user id instead.",

  settingsSchema: z.strictObject({
    userId: optionalText(
      z.string().regex(/^[\x21-\x7e]{1,200}$/, "A fal user id is one word of plain characters."),
    ),
    keysUrl: optionalText(
      z.url({ protocol: /^https?$/, error: "The key URL must be an http or https URL." }).max(2048),
    ),
  }),

  sample({ jobId, outcome }) {
    const ending = {
      completed: { status: "OK", payload: { images: [], seed: 42 } },
      failed: { status: "ERROR", error: "The input could not be read.", payload: null },
      canceled: { status: "ERROR", error: "Invalid status code: 499", payload: null },
    }[outcome];
    return Buffer.from(JSON.stringify({ request_id: jobId, gateway_request_id: jobId, ...ending }));
  },

  guide: {
    steps: [
      "Add this source's URL as fal_webhook to the URL of each queue request. fal delivers only to a public address.",
      "Enter your fal user id. If you do not know it, submit one job: its rejected delivery shows the id, and can then be recovered.",
      "Add an API key to poll. It also reads each job's seconds of compute. Both need the job's model, so put model= in the webhook URL.",
    ],
    requestExample: "POST https://queue.fal.run/fal-ai/flux/dev?fal_webhook={url}",
    queryExample: "customer=acme&model=fal-ai/flux/dev",
    secretHint: null,
    apiKeyHint: "A key of the account that submits the requests.",
    settingFields: [
      {
        name: "userId",
        label: "fal user id",
        hint: "fal's keys sign for all its customers, so only webhooks that carry this id are accepted.",
        type: "text",
      },
      { name: "keysUrl", label: "Key URL", hint: `Leave blank for ${DEFAULT_KEYS_URL}.`, type: "url" },
    ],
  },
};
