/** Apart from the schemas, so that pages can import it without them. */
export const MAX_JOBS_PER_REQUEST = 1000;
