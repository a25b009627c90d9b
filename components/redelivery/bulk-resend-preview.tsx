import { useQuery } from "@tanstack/react-query";
import { Recipients } from "@/components/forwards/recipients";
import { WHAT_ERASED_LACKS } from "@/components/forwards/resend-button";
import { api } from "@/components/ui/api";
import type { BodyOf } from "@/components/ui/api-types";
import { formatCount, plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import type { ResendPreview } from "@/lib/forwarding/schemas";

export function useBulkResendPreview(targets: BodyOf<"POST", "/jobs/bulk/preview">) {
  return useQuery({
    queryKey: ["resend-preview", targets],
    queryFn: () => api("POST", "/jobs/bulk/preview", targets),
    gcTime: 0,
  });
}

interface Props {
  preview: ResendPreview;
  total: number;
  forwarding: string | undefined;
}

export function BulkResendPreview({ preview, total, forwarding }: Props) {
  const { checked, jobs, erased } = preview;
  return (
    <>
      {checked < total && <p className="text-muted">Among the newest {formatCount(checked)}:</p>}
      <Recipients preview={preview} />
      {jobs < checked && (
        <p className="text-muted">
          {plural(checked - jobs, "job")} will be skipped:{" "}
          {forwarding
            ? `no forward is ${forwarding} now`
            : "unfinished jobs, test jobs and jobs that no destination matches are not sent"}
          .
        </p>
      )}
      {erased > 0 && (
        <Notice tone="warn" title={`${plural(erased, "job was", "jobs were")} erased`}>
          Your app will get {WHAT_ERASED_LACKS}.
        </Notice>
      )}
    </>
  );
}
