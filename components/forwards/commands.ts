import { curlCommand, shellWord } from "@/components/deliveries/curl-command";
import type { Forward } from "@/lib/forwarding/schemas";
import { MASK } from "@/lib/forwarding/words";

/** Sends the same bytes under the same signature. What Landfall never shows is left out. */
export function sentAsCurl(sent: { url: string; headers: Record<string, string>; body: string }): string {
  const { origin, pathname } = new URL(sent.url);
  const headers = Object.fromEntries(Object.entries(sent.headers).filter(([, value]) => value !== MASK));
  return curlCommand({ url: origin + pathname, query: null, headers }, new TextEncoder().encode(sent.body));
}

export function replayCommand(
  { source, jobId }: Pick<Forward, "source" | "jobId">,
  from: string,
  forwardTo: string,
): string {
  const job = [source, jobId];
  const options = ["--from", from, "--forward-to", forwardTo];
  const words = jobId.startsWith("-") ? [...options, "--", ...job] : [...job, ...options];
  return `landfall replay ${words.map(shellWord).join(" ")}`;
}
