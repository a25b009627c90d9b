import { randomUUID } from "node:crypto";

/** The mark is in the job id because the id is signed: nobody can pass a real event off as a test. */
const TEST_JOB_PREFIX = "landfall-test-";

export function newTestJobId(): string {
  return TEST_JOB_PREFIX + randomUUID().slice(0, 8);
}

export function isTestJobId(jobId: string | null): boolean {
  return jobId?.startsWith(TEST_JOB_PREFIX) ?? false;
}
