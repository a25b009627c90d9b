import clsx from "clsx";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { CATEGORY_TEXT } from "@/components/jobs/error-text";
import { withQuery } from "@/components/ui/api";
import { Card } from "@/components/ui/layout";
import { TextLink } from "@/components/ui/text-link";
import type { ErrorCategory } from "@/lib/common/words";
import type { Job } from "@/lib/jobs/schemas";

const ADVICE: Record<ErrorCategory, string> = {
  content_policy: "Change the prompt or the input, then submit a new job.",
  invalid_input: "Correct the request, then submit a new job.",
  rate_limited: "Submit jobs more slowly, or ask the provider for a higher limit.",
  billing: "Check your balance and spending limit at the provider.",
  timeout: "If it keeps happening, ask for a shorter or smaller result.",
  provider_error: "If it keeps happening, check the provider's status page.",
  unknown: "Open the timeline's steps to see what the provider sent.",
};

function retryAdvice(retryable: boolean | null): string | null {
  if (retryable === null) return null;
  return retryable
    ? "The same request may work if you submit it again."
    : "The same request is likely to fail again.";
}

/** What went wrong, and what to do. A job that did not fail may have an error too. */
export function JobFailure({ job: { error, outcome, erasedAt } }: { job: Job }) {
  const isFailure = outcome === "failed";
  if (!error) {
    return (
      isFailure &&
      !erasedAt && <Card className="text-muted">The provider gave no reason for the failure.</Card>
    );
  }
  const { category, code, message, retryable } = error;
  const Icon = isFailure ? CircleAlert : TriangleAlert;
  return (
    <Card flush role={isFailure ? "alert" : "status"} className="wrap-anywhere">
      <div className="flex flex-col gap-1.5 p-4">
        <p className="flex flex-wrap items-center gap-x-2">
          <span
            className={clsx("flex items-center gap-1.5 font-semibold", isFailure ? "text-bad" : "text-warn")}
          >
            <Icon /> {CATEGORY_TEXT[category]}
          </span>
          {code && <code className="font-mono text-muted text-xs">{code}</code>}
        </p>
        <p className="whitespace-pre-wrap">{message}</p>
      </div>
      <div className="flex flex-wrap justify-between gap-x-6 gap-y-1 border-t bg-page px-4 py-2.5 text-dense">
        {isFailure && (
          <p className="flex-1 basis-64 text-muted">
            {retryAdvice(retryable)} {ADVICE[category]}
          </p>
        )}
        <TextLink href={withQuery("/jobs", { errorCategory: category })}>Similar failures</TextLink>
      </div>
    </Card>
  );
}
