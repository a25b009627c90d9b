"use client";

import type { ReactNode } from "react";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Card, Fact, Facts } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { REASON_TEXT } from "@/lib/common/reason-text";
import type { DeliveryDetail } from "@/lib/deliveries/schemas";
import type { Diagnosis } from "@/lib/ingest/diagnosis/schema";
import { sourcePath } from "@/lib/sources/paths";
import { Checks } from "./checks";
import { MendSource, SECRET_MAY_MEND } from "./mend-source";
import { TakeIn } from "./take-in";

/** The causes that may lie in a source. Any other lies in the request itself. */
const MENDABLE: Diagnosis["code"][] = [
  ...SECRET_MAY_MEND,
  "wrong_account",
  "keys_unavailable",
  "unknown_source",
  "wrong_provider",
];

interface ActionsProps {
  delivery: DeliveryDetail;
  label: string;
  /** Why it would change nothing yet; null when it would. */
  whyNot: string | null;
  children?: ReactNode;
}

function Actions({ delivery: { id }, label, whyNot, children }: ActionsProps) {
  const recover = useApiMutation("POST", `/deliveries/${id}/recover`);
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        {children || (
          <>
            <Button
              variant={whyNot ? "secondary" : "primary"}
              needs="operate"
              disabled={whyNot !== null}
              busy={recover.isPending}
              onClick={() => recover.mutate()}
            >
              {label}
            </Button>
            <span className="text-muted text-xs">{whyNot}</span>
          </>
        )}
      </div>
      <ErrorNotice error={recover.error} />
    </div>
  );
}

export function DiagnosisCard({ delivery, diagnosis }: { delivery: DeliveryDetail; diagnosis: Diagnosis }) {
  const isMended = diagnosis.code === "now_valid";
  const whyNot = MENDABLE.includes(diagnosis.code)
    ? "Available once the cause is fixed."
    : "This request can never pass. The provider has to send the event again.";
  return (
    <Card flush role="region" aria-label="Diagnosis">
      <div className="flex flex-col gap-4 p-4">
        <Facts>
          <Fact name={isMended ? "Now" : "Cause"}>
            <span role="status" className="font-medium">
              {diagnosis.message}
            </span>
          </Fact>
          {!isMended && <Fact name="Fix">{diagnosis.fix}</Fact>}
        </Facts>
        <MendSource delivery={delivery} diagnosis={diagnosis} />
        <Actions delivery={delivery} label="Recover" whyNot={isMended ? null : whyNot}>
          {diagnosis.takeIn && <TakeIn delivery={delivery} takeIn={diagnosis.takeIn} />}
        </Actions>
      </div>
      <Checks checks={diagnosis.checks} />
    </Card>
  );
}

export function UnrecognizedCard({ delivery }: { delivery: DeliveryDetail }) {
  const reading = useApi(`/deliveries/${delivery.id}/reading`).data;
  if (!reading) return null;
  return (
    <Card role="region" aria-label="Diagnosis" className="flex flex-col gap-3">
      {reading.reason ? (
        <Facts>
          <Fact name="Cause">
            <span className="font-medium">It passed verification, but holds no job event.</span>{" "}
            {REASON_TEXT[reading.reason]}.
          </Fact>
          <Fact name="Fix">
            A test ping needs nothing done. If it is a job's event, upgrade Landfall or check{" "}
            <TextLink href={sourcePath(delivery.source ?? "", "mapping")}>the source</TextLink>.
          </Fact>
        </Facts>
      ) : (
        <p className="wrap-anywhere">
          It now reads as <code className="font-mono">{reading.rawEvent}</code> for the job{" "}
          <code className="font-mono">{reading.jobId}</code>.
        </p>
      )}
      <Actions
        delivery={delivery}
        label="Read again"
        whyNot={reading.reason && "Available once Landfall can read it as a job event."}
      />
    </Card>
  );
}
