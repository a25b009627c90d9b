import { AppError } from "@/lib/common/errors";
import { openStream } from "@/lib/http/client";
import { apiConnection, type Source } from "@/lib/sources/source";
import { requireJob } from "./detail";

const ANSWER_TIMEOUT_MS = 15_000;
const PASSED_HEADERS = ["content-length", "content-range", "accept-ranges"];

/** Types that a browser only plays or shows. SVG is not among them, since it can hold script. */
const MEDIA_TYPE = /^(image\/(png|jpeg|gif|webp|avif)|(video|audio)\/[\w.-]+)(?=$|;)/i;

async function fetchOutput(source: Source, url: URL, request: Request): Promise<Response> {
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

/** Streams an output that needs the source's API key. No other URL is ever fetched by the server. */
export async function downloadOutput(
  slug: string,
  jobId: string,
  index: number,
  request: Request,
): Promise<Response> {
  const { source, job } = await requireJob(slug, jobId);
  const output = job.outputs[index];
  if (!output?.needsKey) throw new AppError("not_found", "The job has no such output that needs an API key.");

  const reply = await fetchOutput(source, new URL(output.url), request);
  if (!reply.ok && reply.status !== 416) {
    await reply.body?.cancel();
    // The browser follows a redirect to the file's store by itself, and so without the key.
    const location = URL.parse(reply.headers.get("location") ?? "invalid:", output.url);
    // Not Response.redirect: its headers are frozen, and the route adds its own.
    if (reply.status < 400 && location?.protocol.match(/^https?:$/))
      return new Response(null, { status: 307, headers: { location: location.href } });
    if ([401, 403].includes(reply.status)) {
      const refusal = `${source.provider.label} refused the API key of the source ${source.slug} (${reply.status}).`;
      throw new AppError("provider_error", refusal);
    }
    if ([404, 410].includes(reply.status))
      throw new AppError("not_found", `${source.provider.label} no longer has this file.`);
    throw new AppError("provider_error", `${source.provider.label} answered ${reply.status}.`);
  }

  const mediaType = MEDIA_TYPE.exec(reply.headers.get("content-type") ?? "")?.[0];
  const headers = new Headers({
    "content-type": mediaType ?? "application/octet-stream",
    "content-disposition": mediaType ? "inline" : "attachment",
    "x-content-type-options": "nosniff",
    "content-security-policy": "default-src 'none'; media-src 'self'; sandbox allow-same-origin",
    "cache-control": "private, no-store",
  });
  for (const name of PASSED_HEADERS) {
    const value = reply.headers.get(name);
    // The client has undone any compression, and with it the stated lengths.
    if (value && !reply.headers.has("content-encoding")) headers.set(name, value);
  }
  return new Response(reply.body, { status: reply.status, headers });
}
