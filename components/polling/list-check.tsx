import { Notice } from "@/components/ui/notice";
import { RelativeTime, useFormatTime } from "@/components/ui/relative-time";
import type { SourceView } from "@/lib/sources/schemas";

export function ListCheck({ source: { listCheck, providerLabel } }: { source: SourceView }) {
  const formatTime = useFormatTime();
  if (!listCheck) return null;
  const { since, checkedAt, stalled, error } = listCheck;
  const position = checkedAt ? (
    <>
      Last checked: <RelativeTime time={checkedAt} />.
    </>
  ) : (
    <>It covers jobs that finished after {formatTime(since)}.</>
  );
  if (!stalled && !error) {
    return (
      <p className="text-muted">
        Landfall checks {providerLabel}'s list of jobs every two minutes. {position}
      </p>
    );
  }
  return (
    <Notice tone="warn" title={`The check of ${providerLabel}'s list ${error ? "failed" : "is behind"}`}>
      {error} It will carry on from where it stopped. {position}
    </Notice>
  );
}
