import { connect } from "node:net";
import type { SignedRequest } from "@/lib/simulators/types";

export interface LoadResult {
  perSecond: number;
  medianMs: number;
  p99Ms: number;
  /** The status of each request, by its index; 0 if it was not sent in time. */
  statuses: Uint16Array;
}

function percentile(values: ArrayLike<number>, fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))];
}

export const median = (values: ArrayLike<number>) => percentile(values, 0.5);

export function wireBytes(
  url: string,
  { headers, body, search = "" }: SignedRequest & { search?: string },
): Buffer {
  const { host, pathname } = new URL(url);
  const lines = Object.entries({
    host,
    "user-agent": "landfall-bench",
    ...headers,
    "content-length": body.length,
  });
  const head = `POST ${pathname}${search} HTTP/1.1\r\n${lines.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`;
  return Buffer.concat([Buffer.from(head), body]);
}

function isWholeReply(reply: string): boolean {
  const bodyAt = reply.indexOf("\r\n\r\n") + 4;
  if (bodyAt < 4) return false;
  const length = /content-length: (\d+)/i.exec(reply)?.[1];
  return length === undefined ? reply.endsWith("0\r\n\r\n") : reply.length >= bodyAt + Number(length);
}

/**
 * Sends prepared requests over keep-alive connections, one at a time on each, until they or the time run
 * out. It writes raw bytes because it shares the processor with what it measures.
 */
export async function runLoad(
  url: string,
  requests: Buffer[],
  {
    connections = 64,
    seconds = 3,
    perSecond = Number.POSITIVE_INFINITY,
    signal = undefined as AbortSignal | undefined,
  } = {},
): Promise<LoadResult> {
  const { hostname, port } = new URL(url);
  if (hostname !== "127.0.0.1") throw new Error("Load goes to loopback only.");
  const statuses = new Uint16Array(requests.length);
  const times = new Float64Array(requests.length);
  const buffer = Buffer.alloc(16 * 1024);
  const startedAt = performance.now();
  let sent = 0;

  const connection = () =>
    new Promise<void>((resolve, reject) => {
      let index = 0;
      let reply = "";
      const write = () => {
        times[index] = performance.now();
        socket.write(requests[index]);
      };
      const sendNext = () => {
        const elapsed = performance.now() - startedAt;
        if (sent >= requests.length || elapsed > seconds * 1000 || signal?.aborted) {
          socket.destroy();
          return resolve();
        }
        index = sent++;
        const early = (index * 1000) / perSecond - elapsed;
        if (early > 0) setTimeout(write, early);
        else write();
      };
      const callback = (size: number) => {
        reply += buffer.toString("latin1", 0, size);
        if (!isWholeReply(reply)) return true;
        times[index] = performance.now() - times[index];
        statuses[index] = Number(reply.slice(9, 12));
        reply = "";
        sendNext();
        return true;
      };
      const socket = connect(
        { host: hostname, port: Number(port), noDelay: true, onread: { buffer, callback } },
        sendNext,
      );
      socket.setTimeout(30_000, () => socket.destroy(new Error("No answer in 30 s.")));
      socket.on("error", reject).on("end", () => reject(new Error("The server closed a connection.")));
    });

  await Promise.all(Array.from({ length: connections }, connection));
  const answered = times.subarray(0, sent);
  return {
    perSecond: (sent * 1000) / (performance.now() - startedAt),
    medianMs: median(answered),
    p99Ms: percentile(answered, 0.99),
    statuses,
  };
}
