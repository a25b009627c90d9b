import { z } from "zod";
import { originSchema } from "@/lib/common/origin";
import { isoTime, word } from "@/lib/common/schemas";
import { keyText, secretText } from "@/lib/common/secret-text";
import { PROVIDER_NAMES } from "@/lib/providers/registry";

const slug = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z0-9][a-z0-9_-]{0,62}$/,
    "must be 1 to 63 letters, digits, - or _, starting with a letter or digit",
  );

const blankAsNull = z
  .string()
  .trim()
  .transform((text) => text || null);

export const UNCERTAIN_JOB_CHOICES = ["ask", "import", "ignore"] as const;
export type UncertainJobChoice = (typeof UNCERTAIN_JOB_CHOICES)[number];

const OVERDUE_RULE = "must be a whole number of seconds from 1 to 604800 (a week)";

const editable = z.strictObject({
  secrets: z
    .array(secretText, "must be a list of texts")
    .describe("Replaces the live signing secrets. Those left out are retired."),
  apiKey: keyText.nullable().describe("Null or blank removes the key."),
  apiUrl: blankAsNull
    .pipe(originSchema.nullable())
    .nullable()
    .describe("An origin; null or blank for the provider's own. Changing it needs apiKey as well."),
  expiredAs: z
    .string()
    .transform((text) => text.replace(/cancelled/i, "canceled"))
    .pipe(word(["failed", "canceled"]))
    .describe("failed or canceled. It affects later events only."),
  overdueAfterSeconds: z.int(OVERDUE_RULE).min(1, OVERDUE_RULE).max(604_800, OVERDUE_RULE),
  uncertainJobs: word(UNCERTAIN_JOB_CHOICES).describe(
    "ask, import or ignore: what to do with a missed job whose webhook URL differs only in its origin, or is not known.",
  ),
  copyFiles: z
    .boolean("must be true or false")
    .describe("Whether its jobs' outputs are copied. It affects later events only."),
  urlMetadata: z
    .boolean("must be true or false")
    .describe(
      "Whether the query of its webhook URL is stored, and becomes metadata. It affects later jobs only.",
    ),
  settings: z
    .record(z.string(), z.unknown())
    .describe("The provider's settings, merged by name. Null or blank unsets one."),
});

export const newSourceSchema = editable.partial().extend({ slug, provider: word(PROVIDER_NAMES) });
export type NewSource = z.output<typeof newSourceSchema>;

export const sourceChangeSchema = newSourceSchema.partial();
export type SourceChange = z.output<typeof sourceChangeSchema>;

export const sourceParams = z.object({ slug: z.string() });
export const newSecretSchema = z.strictObject({ secret: secretText.min(1, "must not be blank") });

const secretSchema = z.object({
  id: z.int(),
  live: z.boolean(),
  fromEnvironment: z.boolean(),
  createdAt: isoTime,
  lastMatchedAt: isoTime.nullable(),
  retiredAt: isoTime.nullable(),
});
export type SecretView = z.output<typeof secretSchema>;

export const sourceSchema = z.object({
  slug: z.string(),
  provider: z.enum(PROVIDER_NAMES),
  providerLabel: z.string(),
  builtIn: z.boolean().describe("It exists from the first start, and cannot be deleted."),
  webhookUrl: z.string(),
  secrets: z.array(secretSchema).describe("When each secret was added and last matched. Never its text."),
  canVerify: z.boolean().describe("It has a live secret, or the account id that its provider needs."),
  hasApiKey: z.boolean(),
  apiUrl: z.string().nullable(),
  expiredAs: z.enum(["failed", "canceled"]),
  overdueAfterSeconds: z.int(),
  uncertainJobs: z.enum(UNCERTAIN_JOB_CHOICES),
  copyFiles: z.boolean(),
  urlMetadata: z.boolean(),
  listCheck: z
    .object({
      since: isoTime.describe("Jobs that finished earlier are left to a search."),
      checkedAt: isoTime.nullable().describe("When the last complete check began."),
      stalled: z.boolean().describe("It keeps failing, or none has finished for 15 minutes."),
      error: z.string().nullable().describe("Of the latest try, if that failed."),
    })
    .nullable()
    .describe("The routine check for missed jobs. Null with no API key, or no list at the provider."),
  settings: z.record(z.string(), z.unknown()),
  environment: z
    .object({ secrets: z.string().nullable(), apiKey: z.string().nullable(), apiUrl: z.string().nullable() })
    .describe("The variable that sets each field, where one does. Such a field cannot be changed."),
  connected: z.boolean().describe("An authentic delivery has arrived that was not a test event."),
  lastDeliveryAt: isoTime.nullable().describe("Of the latest such delivery."),
  rejected: z.int().describe("Rejected deliveries that are held."),
  createdAt: isoTime,
});
export type SourceView = z.output<typeof sourceSchema>;

export const addedSecretSchema = sourceSchema.extend({
  alreadyLive: z.boolean().describe("The source had this secret already, so nothing changed."),
});

export const providerSchema = z.object({
  name: z.enum(PROVIDER_NAMES),
  label: z.string(),
  steps: z.array(z.string()),
  requestExample: z.string().describe("Where the webhook URL goes, with {url} standing for it."),
  queryExample: z
    .string()
    .nullable()
    .describe("A query that would label one job. Null where the URL is set once for all jobs."),
  secretHint: z.string().nullable().describe("Null where the provider has no shared secret."),
  apiKeyHint: z.string().nullable(),
  defaultApiUrl: z.string().nullable(),
  hasExpiry: z.boolean(),
  accountSetting: z.string().nullable().describe("The setting that stands in for a secret."),
  settingFields: z.array(
    z.object({
      name: z.string(),
      label: z.string(),
      hint: z.string(),
      type: z.enum(["text", "url", "outcomes"]),
    }),
  ),
});
export type ProviderView = z.output<typeof providerSchema>;
