export interface JobName {
  source: string;
  jobId: string;
}

export const keyOfJob = ({ source, jobId }: JobName) => `${source}/${jobId}`;

/** A slug holds no slash, though an id may. */
export function jobOfKey(key: string): JobName {
  const [source = "", ...rest] = key.split("/");
  return { source, jobId: rest.join("/") };
}

/** A key from the URL may have been edited into something that would name another route. */
export const isJobKey = (key: string) => /^[\w-]+\/(?!\.{0,2}$)/.test(key);
