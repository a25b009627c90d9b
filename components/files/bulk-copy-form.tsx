import { BulkProgress } from "@/components/bulk/bulk-progress";
import { type BulkTargets, TargetCount, useTargets } from "@/components/redelivery/bulk-targets";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { sourcePath } from "@/lib/sources/paths";
import { CopyingNotice, useStore } from "./copying-notice";

export function BulkCopyForm({ onClose, ...targets }: BulkTargets & { onClose: () => void }) {
  const { body, count, countError, sources } = useTargets(targets);
  const start = useApiMutation("POST", "/jobs/bulk");
  const isOff = useStore().data?.store === null;
  const optedOut = sources.filter(({ copyFiles }) => !copyFiles);
  const notice = <CopyingNotice>Set it to a folder or a bucket, and restart Landfall.</CopyingNotice>;

  if (start.data) {
    return (
      <>
        {notice}
        <BulkProgress id={start.data.id} />
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
        </DialogActions>
      </>
    );
  }
  return (
    <>
      <TargetCount {...targets} count={count} />
      <p className="text-muted">
        Landfall copies the outputs that it has no copy of, and tries lost files again. A file that the
        provider no longer has is marked as lost.
      </p>
      {notice}
      {optedOut.length > 0 && !isOff && (
        <Notice tone="warn">
          Jobs of a source that is set not to copy files are passed over:{" "}
          {optedOut.map(({ slug }) => (
            <TextLink key={slug} href={sourcePath(slug, "settings")} className="mr-2">
              {slug}
            </TextLink>
          ))}
        </Notice>
      )}
      <ErrorNotice error={countError ?? start.error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          busy={start.isPending}
          disabled={!count || isOff}
          onClick={() => start.mutate({ action: "copy", ...body })}
        >
          Copy the files{count !== undefined && ` of ${plural(count, "job")}`}
        </Button>
      </DialogActions>
    </>
  );
}
