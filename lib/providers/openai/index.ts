import { terminalKey } from "../ids";
import { meaningOf, readEvent } from "../shared/events";
import { fieldsOf, readTime } from "../shared/fields";
import { noSettings } from "../shared/settings";
import { unixSeconds } from "../signing/clock";
import { standardWebhooks } from "../signing/standard-webhooks";
import type { Provider } from "../types";
import { api } from "./api";
import { FAMILIES } from "./families";

const EVENTS = new Map(
  FAMILIES.flatMap(({ kind, endings }) =>
    [...endings].map(([status, meaning]) => [`${kind}.${status}`, meaning] as const),
  ),
);

export const openai: Provider = {
  label: "OpenAI",
  kinds: FAMILIES.map((family) => family.kind),
  events: EVENTS,
  hasExpiry: true,
  settingsSchema: noSettings,
  api,
  ...standardWebhooks,

  read(json) {
    const body = fieldsOf(json);
    const claim = { name: body.type, id: fieldsOf(body.data).id, meaning: meaningOf(EVENTS, body.type) };
    return readEvent(claim, (jobId, type) => {
      const lastDot = type.lastIndexOf(".");
      return {
        kind: type.slice(0, lastDot),
        dedupeKey: terminalKey(jobId, type.slice(lastDot + 1)),
        occurredAt: readTime(body.created_at),
      };
    });
  },

  sample({ jobId, outcome, at }) {
    const type = `response.${outcome === "canceled" ? "cancelled" : outcome}`;
    const event = {
      id: `evt_${jobId}`,
      object: "event",
      created_at: unixSeconds(at),
      type,
      data: { id: jobId },
    };
    return Buffer.from(JSON.stringify(event));
  },

  guide: {
    steps: [
      "In your OpenAI project's settings, add a webhook endpoint with this source's URL, and subscribe it to the response, batch, fine-tuning and eval events that you use.",
      "Copy the endpoint's signing secret.",
      "Add an API key of the same project. OpenAI's webhooks hold only ids, so the model, files and error have to be fetched.",
    ],
    requestExample: "Project settings > Webhooks > URL: {url}",
    queryExample: null,
    secretHint: "Starts with whsec_. Each endpoint has its own.",
    apiKeyHint: "A key of the project that owns the endpoint. Read access is enough.",
    settingFields: [],
  },
};
