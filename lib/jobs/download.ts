import { Readable } from "node:stream";
import { AppError } from "@/lib/common/errors";
import { contentHeaders, readMediaType } from "@/lib/common/media-type";
import { headerOf, openStream } from "@/lib/http/client";
import { apiConnection, type Source } from "@/lib/sources/source";
import { requireJob } from "./detail";

const ANSWER_TIMEOUT_MS = 30_000;
const PASSED_HEADERS = ["content-length", "content-encoding", "content-range", "accept-ranges"];

async function fetchOutput(source: Source, url: URL, request: Request) {
  const { label, api } = source.provider;
  const connection = apiConnection(source);
  if (!connection)
    throw new AppError("no_api_key", `This file needs the API key of the source ${source.slug}.`);
  const keyHeaders = api?.downloadHeaders?.(connection, url);
  if (!keyHeaders)
    throw new AppError("conflict", `The API key is not sent to this link, which is not ${label}'s own.`);

  const range = request.headers.get("range");
  const headers = { ...keyHeaders, ...(range && { range }) };
  return openStream(url, { headers, timeoutMs: ANSWER_TIMEOUT_MS, signal: request.signal }).catch(() => {
    throw new AppError("provider_error", `${label} could not be reached.`);
  });
}

/** Streams an output from the provider, by a link of its that needs the source's API key. */
export async function downloadOutput(
  slug: string,
  jobId: string,
  index: number,
  request: Request,
): Promise<Response> {
  const { source, job } = await requireJob(slug, jobId);
  const output = job.outputs[index];
  const link = [output, output?.alternate].find((each) => each?.needsKey);
  if (!link) throw new AppError("not_found", "The job has no such output that needs an API key.");

  const reply = await fetchOutput(source, new URL(link.url), request);
  const status = reply.statusCode;
  if (status !== 200 && status !== 206 && status !== 416) {
    reply.body.destroy();
    // The browser follows a redirect to the file's store by itself, and so without the key.
    const location = URL.parse(headerOf(reply, "location") ?? "invalid:", link.url);
    // Not Response.redirect: its headers are frozen, and the route adds its own.
    if (status < 400 && location?.protocol.match(/^https?:$/))
      return new Response(null, { status: 307, headers: { location: location.href } });
    if ([401, 403].includes(status)) {
      const refusal = `${source.provider.label} refused the API key of the source ${source.slug} (${status}).`;
      throw new AppError("provider_error", refusal);
    }
    if ([404, 410].includes(status))
      throw new AppError("not_found", `${source.provider.label} no longer has this file.`);
    throw new AppError("provider_error", `${source.provider.label} answered ${status}.`);
  }

  const headers = new Headers({
    ...contentHeaders(readMediaType(headerOf(reply, "content-type"))),
    "cache-control": "private, no-store",
  });
  for (const name of PASSED_HEADERS) {
    const value = headerOf(reply, name);
    if (value) headers.set(name, value);
  }
  return new Response(Readable.toWeb(reply.body) as ReadableStream, { status, headers });
}
