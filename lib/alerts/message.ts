import { dashboardLink } from "@/lib/common/settings";
import { decrypt } from "@/lib/db/encryption";
import type { Alert, AlertChannel } from "@/lib/db/generated/client";
import { endpointOf } from "@/lib/forwarding/endpoint";
import { type Posted, post } from "@/lib/forwarding/post";

export type Phase = "started" | "cleared" | "test";
type Subject = Pick<Alert, "id" | "kind" | "title" | "detail" | "path" | "startedAt" | "clearedAt">;

const HEADINGS: Record<Phase, string> = { started: "Alert", cleared: "Cleared", test: "Test" };

/** Angle brackets make links and mentions in Slack; its imitators also act on a bare @channel. */
function escapeForSlack(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("@", "@\u200b");
}

function messageOf(format: string, phase: Phase, alert: Subject): object {
  const { id, kind, title, detail, startedAt } = alert;
  const link = dashboardLink(alert.path);
  const text = `${HEADINGS[phase]}: ${title}${phase === "cleared" ? "" : `\n${detail}`}`;
  if (format === "slack")
    return { text: `${escapeForSlack(text)}\n<${escapeForSlack(link)}|Open in Landfall>` };
  const clearedAt = phase === "cleared" ? alert.clearedAt : null;
  return {
    type: `alert.${phase}`,
    text: `${text}\n${link}`,
    data: { id, kind, title, detail, link, startedAt, clearedAt },
  };
}

export function sendMessage(
  channel: AlertChannel,
  phase: Phase,
  alert: Subject,
  signal?: AbortSignal,
): Promise<Posted> {
  const endpoint = endpointOf(decrypt(channel.urlEncrypted));
  // Such URLs carry their token in the path.
  endpoint.hidden.push(...(endpoint.url.pathname + endpoint.url.search).split(/[/?]/));
  const body = Buffer.from(JSON.stringify(messageOf(channel.format, phase, alert)));
  return post(endpoint, { "content-type": "application/json" }, body, signal);
}
