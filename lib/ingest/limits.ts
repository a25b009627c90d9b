const MiB = 1024 * 1024;

export const MAX_BODY_BYTES = 10 * MiB;
export const MAX_BODY_TEXT = `${MAX_BODY_BYTES / MiB} MiB`;
/** What is kept of an oversize body. */
export const OVERSIZE_KEPT_BYTES = 16 * 1024;
/** A larger rejected body is not parsed for the job that it claims: anyone can send one. */
export const MAX_CLAIM_BODY_BYTES = MiB;
/** What is kept of a webhook URL's query. */
export const MAX_QUERY_BYTES = 8 * 1024;
export const MAX_QUERY_PARAMETERS = 50;
/** A request's URL and headers together. Node's own 16 KiB would refuse a webhook for its query. */
export const MAX_HEAD_BYTES = 256 * 1024;
/** Half of the ten seconds that Sume waits for an answer. */
export const STORE_DEADLINE_MS = 5_000;

interface RejectionBudget {
  count: number;
  bytes: number;
}

/**
 * For each source, and once for all unknown slugs. A long weekend with a wrong secret is 15,000 jobs
 * at ten attempts each, of about 2 KB.
 */
export const REJECTION_BUDGET: RejectionBudget = { count: 200_000, bytes: 512 * MiB };
/** Claims on jobs that Landfall has not heard of; the oldest go first. */
export const MAX_RETRY_CLAIMS = 500_000;
