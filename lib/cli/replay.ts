import { feedSchema } from "@/lib/forwarding/schemas";
import { jobPath } from "@/lib/jobs/paths";
import { isValidJobId } from "@/lib/providers/ids";
import { tell } from "@/lib/runtime/progress";
import { loadState, stateFileOf } from "./listen-state";
import { type AppOptions, failureReport, localApp, type Message, resultLine } from "./local-app";
import { Refusal, type Remote, type RemoteOptions, remoteOf } from "./remote";

async function readForward(remote: Remote, source: string, jobId: string): Promise<Message> {
  if (!isValidJobId(jobId)) throw new Error(`${JSON.stringify(jobId)} cannot be a job's id.`);
  try {
    return await remote.get(`${jobPath(source, jobId)}/forward`, feedSchema.shape.data.element);
  } catch (error) {
    // An id can have spaces at its ends, but they have more likely come with a paste.
    const isPadded = error instanceof Refusal && error.code === "not_found" && jobId !== jobId.trim();
    if (!isPadded) throw error;
    return readForward(remote, source, jobId.trim());
  }
}

export async function replay(
  source: string,
  jobId: string,
  options: RemoteOptions & AppOptions,
): Promise<void> {
  const remote = remoteOf(options);
  const app = localApp(options, () => loadState(stateFileOf(remote.origin, options)).secret);
  const message = await readForward(remote, source, jobId);
  app.tellSecret();
  if (JSON.parse(message.body).data.raw === null)
    tell("The provider's body has been pruned, so `raw` is null in this forward.");
  const answer = await app.send(message);
  console.log(resultLine(message, answer));
  if (!answer.error) return;
  tell(failureReport(message, answer));
  process.exitCode = 1;
}
