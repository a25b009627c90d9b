import { z } from "zod";
import { isoTime, pageOf, pageQuery, word } from "@/lib/common/schemas";
import { nameInput, urlInput } from "@/lib/forwarding/schemas";

export const ALERT_KINDS = [
  "source_rejecting",
  "source_silent",
  "destination_failing",
  "jobs_overdue",
  "jobs_missed",
  "disk_low",
  "files_at_risk",
  "model_failing",
  "spend_over_limit",
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

const FORMATS = ["slack", "json"] as const;

export const newChannelSchema = z.strictObject({
  name: nameInput,
  url: urlInput.describe("Kept secret: only its origin is shown again."),
  format: word(FORMATS).optional().describe("By default slack for a URL at slack.com, and otherwise json."),
});
export type NewChannel = z.infer<typeof newChannelSchema>;

export const channelSchema = z.object({
  id: z.number(),
  name: z.string(),
  format: z.enum(FORMATS),
  origin: z.string(),
  lastError: z.string().nullable().describe("Why the last message did not arrive."),
  waiting: z.number().describe("Messages that have yet to arrive."),
  createdAt: isoTime,
});
export type Channel = z.infer<typeof channelSchema>;
export const channelListSchema = pageOf(channelSchema);

export const alertSchema = z.object({
  id: z.number(),
  kind: z.enum(ALERT_KINDS),
  title: z.string(),
  detail: z.string(),
  path: z.string().describe("The page that shows the rows."),
  startedAt: isoTime,
  clearedAt: isoTime.nullable(),
});
export type Alert = z.infer<typeof alertSchema>;
export const alertListSchema = pageOf(alertSchema);
export const alertQuery = pageQuery.extend({ state: word(["open", "cleared"]).optional() });
