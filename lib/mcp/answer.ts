import { AppError } from "@/lib/common/errors";
import type { Call, Fields } from "./call-route";
import { shorten } from "./shorten";
import { argumentsFor, type Tool } from "./tool";

export const MAX_REPLY_LENGTH = 20_000;

/** Each is tried in turn, until the reply fits. */
const CUTS = [
  { text: 2000, items: 30 },
  { text: 500, items: 10 },
  { text: 200, items: 3 },
];

function written(tool: Tool, reply: Fields, cuts: (typeof CUTS)[number], rows?: string): string {
  const text = Math.min(cuts.text, tool.longestText ?? cuts.text);
  const { short, isCut } = shorten(reply, { text, items: cuts.items, leavesOut: tool.leavesOut, rows });
  const notes = [
    short.note,
    ...(short.nextCursor ? ["There is more: pass nextCursor as cursor.", tool.ifMore] : []),
    ...(isCut ? ["What is marked [cut] was shortened.", tool.whole ?? "The dashboard has it all."] : []),
  ];
  return JSON.stringify({ ...short, note: notes.filter(Boolean).join(" ") || undefined });
}

/** The tool's reply as JSON, within the ceiling. */
export async function answer(tool: Tool, call: Call, sent: Fields): Promise<string> {
  const args = { ...tool.defaults, ...argumentsFor(tool, sent) };
  const reply = await (tool.run ? tool.run(call, args) : call(tool.route, args));
  const rows = "limit" in args ? (tool.rows ?? "data") : undefined;
  const count = (rows && (reply[rows] as unknown[] | undefined)?.length) || 0;

  for (const cuts of CUTS) {
    const text = written(tool, reply, cuts, rows);
    if (text.length <= MAX_REPLY_LENGTH) return text;
    if (count > 1) {
      // Only the route can make the cursor that follows a shorter page.
      const limit = Math.max(1, Math.floor((0.9 * count * MAX_REPLY_LENGTH) / text.length));
      return answer(tool, call, { ...sent, limit });
    }
  }
  throw new AppError(
    "too_large",
    `The reply is over ${MAX_REPLY_LENGTH} characters even when cut. ${tool.whole ?? "Ask for less, or use the API."}`,
  );
}
