import { progressKey, terminalKey } from "../ids";
import { classify } from "../shared/classify";
import { readEvent } from "../shared/events";
import {
  type Fields,
  fieldsOf,
  isObject,
  readCost,
  readError,
  readName,
  readPrompt,
  readSeconds,
  readStageTime,
  readTime,
} from "../shared/fields";
import { findOutputs } from "../shared/outputs";
import { messageIdOf, standardWebhooks } from "../signing/standard-webhooks";
import type { Provider } from "../types";
import {
  DEFAULT_ENDINGS,
  DEFAULT_PATHS,
  type FieldSetting,
  mappedField,
  mappedJobId,
  mappedMeaning,
  pathsOf,
  settingsSchema,
} from "./mapping";

function setField(body: Fields, [dottedPath = ""]: string[], value: unknown): void {
  const names = dottedPath.split(".");
  const last = names.pop() ?? "";
  let parent = body;
  for (const name of names) {
    if (!isObject(parent[name])) parent[name] = Object.create(null);
    parent = parent[name] as Fields;
  }
  parent[last] = value;
}

function pathField(name: FieldSetting, label: string, what: string) {
  const hint = `${what} If blank, Landfall tries ${DEFAULT_PATHS[name].join(", ")}.`;
  return { name, label, hint, type: "text" as const };
}

export const standard: Provider = {
  label: "Standard Webhooks",
  kinds: ["job"],
  events: DEFAULT_ENDINGS,
  hasExpiry: true,
  settingsSchema,
  ...standardWebhooks,

  read(json, headers, { settings }, text) {
    const field = (setting: FieldSetting) => mappedField(json, settings, setting);
    const stated = field("eventField");
    const name = typeof stated === "number" || typeof stated === "boolean" ? String(stated) : stated;
    const meaning = mappedMeaning(name, settings);
    return readEvent({ name, id: mappedJobId(json, text, settings), meaning }, (jobId, rawEvent) => {
      const facts = {
        kind: "job",
        occurredAt: readTime(field("timeField")),
        model: readName(field("modelField")),
        prompt: readPrompt(field("promptField")),
        submittedAt: readStageTime(field("submittedField")),
        startedAt: readStageTime(field("startedField")),
      };
      if (meaning === "pending") return { ...facts, dedupeKey: progressKey(jobId, messageIdOf(headers)) };
      const error = field("errorField");
      const { category, type, retryable } = fieldsOf(error);
      return {
        ...facts,
        dedupeKey: terminalKey(jobId, rawEvent),
        outputs: findOutputs(field("outputsField")),
        error: classify(readError(error), { reason: category, family: type, retryable }),
        costUsd: readCost(field("costField")),
        endedAt: readStageTime(field("endedField")),
        computeSeconds: readSeconds(field("computeField")),
      };
    });
  },

  sample({ jobId, outcome, at, settings }) {
    const mapped = Object.entries(fieldsOf(settings.outcomes)).find(([, meaning]) => meaning === outcome);
    // With no prototype, a field that a user names `__proto__` is only a field.
    const body: Fields = Object.create(null);
    setField(body, pathsOf(settings, "timeField"), at.toISOString());
    setField(body, pathsOf(settings, "eventField"), mapped?.[0] ?? `job.${outcome}`);
    setField(body, pathsOf(settings, "jobIdField"), jobId);
    if (outcome === "failed") setField(body, pathsOf(settings, "errorField"), "The input could not be read.");
    return Buffer.from(JSON.stringify(body));
  },

  guide: {
    steps: [
      "Add this source's URL as an endpoint at any sender that signs with Standard Webhooks.",
      "Copy the endpoint's signing secret.",
      "Name the fields that hold the job id and the event name, and map the sender's event names to outcomes. Deliveries that arrive before that are kept, and can be read again.",
    ],
    requestExample: "Endpoint URL: {url}",
    queryExample: null,
    secretHint: "Starts with whsec_. Asymmetric keys (whpk_) are not supported.",
    apiKeyHint: null,
    settingFields: [
      pathField("jobIdField", "Job id field", "A path such as render.id."),
      pathField("eventField", "Event name field", "A path such as render.state."),
      {
        name: "outcomes",
        label: "Outcomes",
        hint: "What each event name means. With none mapped, a name's last word decides, as in render.completed. Once one is mapped, only mapped names are read.",
        type: "outcomes",
      },
      pathField("timeField", "Event time field", "An ISO 8601 or Unix time."),
      pathField("modelField", "Model field", "The model's name."),
      pathField("outputsField", "Outputs field", "Every link under it is an output."),
      pathField("errorField", "Error field", "Text, or an object with a message."),
      pathField("costField", "Cost field", "In US dollars."),
      pathField("promptField", "Prompt field", "Text."),
      pathField("submittedField", "Submit time field", "When the job was submitted."),
      pathField("startedField", "Start time field", "When work on it began."),
      pathField("endedField", "End time field", "When it ended."),
      pathField("computeField", "Compute time field", "The seconds that the model ran."),
    ],
  },
};
