/** A job's page. The same path under /api/v1 is its API route. */
export function jobPath(source: string, jobId: string): `/jobs/${string}/${string}` {
  return `/jobs/${encodeURIComponent(source)}/${encodeURIComponent(jobId)}`;
}
