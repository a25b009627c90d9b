import { type BulkFormProps, SkippedSources, TargetCount, useTargets } from "@/components/bulk/bulk-targets";
import { StartRun } from "@/components/bulk/start-run";
import { CopyingNotice, useStore } from "./copying-notice";

export function BulkCopyForm({ onClose, ...targets }: BulkFormProps) {
  const { body, count, countError, sources } = useTargets(targets);
  const isOff = useStore().data?.store === null;
  return (
    <>
      <CopyingNotice>Set it to a folder or a bucket, and restart Landfall.</CopyingNotice>
      <StartRun
        request={{ action: "copy", ...body }}
        verb="Copy the files of"
        count={count}
        disabled={isOff}
        error={countError}
        onClose={onClose}
      >
        <TargetCount {...targets} count={count} />
        <p className="text-muted">
          Landfall copies each output that it does not have yet, and tries lost files again. A file that the
          provider no longer has is marked as lost.
        </p>
        <SkippedSources sources={sources.filter(({ copyFiles }) => !copyFiles && !isOff)} tab="settings">
          These sources are set not to copy files, so their jobs are skipped:
        </SkippedSources>
      </StartRun>
    </>
  );
}
