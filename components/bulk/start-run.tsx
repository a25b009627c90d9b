import type { ReactNode } from "react";
import { useApiMutation } from "@/components/ui/api";
import type { BodyOf } from "@/components/ui/api-types";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { ErrorNotice } from "@/components/ui/notice";
import { BulkProgress } from "./bulk-progress";

interface StartRunProps {
  request: BodyOf<"POST", "/jobs/bulk">;
  /** The button's words before the number of jobs. */
  verb: string;
  /** How many jobs it would act on, once that is known. */
  count: number | undefined;
  disabled?: boolean;
  error: Error | null;
  onClose: () => void;
  children: ReactNode;
}

/** Says what will happen, and once it is started, how it is going. */
export function StartRun({ request, verb, count, disabled, error, onClose, children }: StartRunProps) {
  const start = useApiMutation("POST", "/jobs/bulk");
  if (start.data) {
    return (
      <>
        <BulkProgress id={start.data.id} />
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
        </DialogActions>
      </>
    );
  }
  return (
    <>
      {children}
      <ErrorNotice error={error ?? start.error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          busy={start.isPending}
          disabled={disabled || !count}
          onClick={() => start.mutate(request)}
        >
          {verb} {count === undefined ? "jobs" : plural(count, "job")}
        </Button>
      </DialogActions>
    </>
  );
}
