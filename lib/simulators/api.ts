import type { IncomingMessage, ServerResponse } from "node:http";
import { mediaReply } from "./media";
import type { Dialect, MediaKind, Reply, World } from "./types";

/** A status to answer with, no answer at all, or a 200 that is not JSON. */
export type Fault = number | "hang" | "malformed";

export interface FaultOptions {
  /** How many calls it spoils. All of them, unless given. */
  times?: number;
  /** Only calls whose path matches. */
  path?: RegExp;
  /** For a 429. One second, unless given. */
  retryAfterSeconds?: number;
  message?: string;
}

export interface Call {
  method: string;
  /** With its query, and still percent-encoded. */
  path: string;
  authorization: string | null;
  at: Date;
}

const MESSAGES: Record<number, string> = {
  401: "The API key is not valid.",
  403: "The API key lacks the scope for this call.",
  404: "No such job.",
  429: "Slow down.",
};

/** The REST side of a simulator: routes, key checks, faults on demand and a record of calls. */
export class SimulatedApi {
  readonly calls: Call[] = [];
  faults: (FaultOptions & { fault: Fault; times: number })[] = [];

  constructor(
    private readonly dialect: Dialect,
    private readonly world: World & { apiKey: string },
  ) {}

  handle(request: IncomingMessage, response: ServerResponse): void {
    const { method = "GET", url: path = "/", headers } = request;
    this.calls.push({ method, path, authorization: headers.authorization ?? null, at: new Date() });
    const planned = this.faults.find((each) => each.times > 0 && (each.path?.test(path) ?? true));
    if (planned) planned.times--;
    if (planned?.fault === "hang") return;

    const reply = planned ? this.faultReply(planned.fault, planned) : this.route(request);
    const body = reply.bytes ?? Buffer.from(JSON.stringify(reply.json) ?? "");
    const standing = { "content-type": "application/json", "content-length": body.length };
    response.writeHead(reply.status ?? 200, { ...standing, ...reply.headers }).end(body);
  }

  private faultReply(fault: Exclude<Fault, "hang">, options: FaultOptions = {}): Reply {
    if (fault === "malformed")
      return { headers: { "content-type": "text/html" }, bytes: Buffer.from("<html>Oops") };
    return {
      status: fault,
      headers: fault === 429 ? { "retry-after": String(options.retryAfterSeconds ?? 1) } : {},
      json: this.dialect.api?.errorBody(fault, options.message ?? MESSAGES[fault] ?? "Something went wrong."),
    };
  }

  private route({ method, url: path = "/", headers }: IncomingMessage): Reply {
    const call = { world: this.world, url: new URL(path, this.world.url), headers };
    const { pathname } = call.url;
    const [, media, picture, id = ""] =
      /^\/media\/(image|video|audio)\/(?:([^/]+)\/)?([^/]+)$/.exec(pathname) ?? [];
    if (media) return mediaReply({ id, media: media as MediaKind, picture }, headers.range);

    for (const route of this.dialect.routes) {
      const match = ("path" in route ? route.path : route.jobPath).exec(pathname);
      if (!match || method !== (route.method ?? "GET")) continue;
      const authorized = headers.authorization === `${this.dialect.api?.scheme} ${this.world.apiKey}`;
      if (route.needsKey !== false && !authorized) return this.faultReply(401);
      if ("path" in route) return route.reply(call);
      const job = this.world.jobs.get(decodeURIComponent(match[1] ?? ""));
      if (job && job.kind === (route.kind ?? job.kind)) return route.reply(job, call);
    }
    return this.faultReply(404);
  }
}
