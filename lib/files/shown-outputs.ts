import { publicOrigin, settings } from "@/lib/common/settings";
import type { FileState } from "@/lib/common/words";
import type { Output } from "@/lib/providers/types";
import { filePath } from "./link";
import type { ShownOutput } from "./schemas";

export interface FileOfJob extends Record<"link" | "id" | "secret" | "key", string> {
  state: FileState;
  sha256?: string | null;
  bytes?: number | null;
  contentType?: string | null;
  error?: string | null;
  retryAt?: string | null;
}

/** SQL for the `FileOfJob`s of the row `job`, or NULL if it has none. */
export const FILES_OF_JOB = `(
  SELECT json_agg(file) FROM (
    SELECT output_link(output) AS link, id, secret, key, state, sha256, bytes, content_type AS "contentType", error,
      CASE WHEN state <> 'removed' THEN due_at END AS "retryAt"
    FROM files WHERE (source_id, job_id) = (job.source_id, job.job_id) AND output IS NOT NULL) AS file)`;

function shownFile(file: FileOfJob): ShownOutput["file"] {
  return {
    url: publicOrigin() + filePath(file),
    state: file.state,
    sha256: file.state === "kept" ? (file.sha256 ?? null) : null,
    key: file.key,
    error: file.error ?? null,
    retryAt: file.retryAt ? new Date(file.retryAt).toISOString() : null,
  };
}

/** A job's outputs with their files, for the API and for forwards. */
export function shownOutputs(outputs?: Output[] | null, files?: FileOfJob[] | null): ShownOutput[] {
  const byLink = new Map(settings().store ? files?.map((file) => [file.link, file]) : []);
  return (outputs ?? []).flatMap((output) => {
    const copy = byLink.get(output.url ?? output.sha256 ?? "");
    const file = copy ? shownFile(copy) : null;
    const url = output.url ?? file?.url;
    if (!url) return [];
    return {
      url,
      kind: output.kind,
      expiresAt: output.expiresAt ?? null,
      needsKey: output.needsKey,
      alternate: output.alternate ?? null,
      role: output.role ?? "main",
      contentType: copy?.contentType ?? output.contentType ?? null,
      bytes: copy?.bytes ?? output.bytes ?? null,
      file,
    };
  });
}
