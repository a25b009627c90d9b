import { sendingAlerts } from "@/lib/alerts/outbox";
import { reviewAlerts } from "@/lib/alerts/review";
import { backfillingFacts } from "@/lib/backfill/work";
import { forgettingRuns } from "@/lib/bulk/runs";
import { copying } from "@/lib/copying/work";
import { dropSupersededRoutines } from "@/lib/db/routine";
import { recoveryKind } from "@/lib/deliveries/recovery/bulk";
import { foldTotals } from "@/lib/files/status";
import { endingReceiptWaits } from "@/lib/forwarding/receipt-wait";
import { resendDeadKind } from "@/lib/forwarding/resend-dead";
import { givingUpOnUntried, removingDestinations } from "@/lib/forwarding/tidy";
import { forwarding } from "@/lib/forwarding/work";
import { foldingEndings } from "@/lib/health/fold";
import { lateRetryClaims } from "@/lib/ingest/retry-claims";
import { summarizing } from "@/lib/jobs/work";
import { backfillingDetails } from "@/lib/polling/backfill";
import { checkingLists } from "@/lib/polling/missed/check";
import { forgetSettledFinds } from "@/lib/polling/missed/finds";
import { searchKind } from "@/lib/polling/missed/searches";
import { revisitingUnfinished } from "@/lib/polling/missed/unfinished";
import { polling } from "@/lib/polling/poller";
import { givingUpOnUnpolled } from "@/lib/polling/unpolled";
import { copyKind } from "@/lib/redelivery/bulk-copy";
import { eraseKind } from "@/lib/redelivery/bulk-erase";
import { providerKind } from "@/lib/redelivery/bulk-provider";
import { resendKind } from "@/lib/redelivery/bulk-resend";
import { erasing, pruning } from "@/lib/retention/work";
import { runs } from "@/lib/work/runs";
import type { Work } from "@/lib/work/work";

/** Everything that runs in the background. */
export const WORK: Work[] = [
  forwarding,
  endingReceiptWaits,
  givingUpOnUntried,
  removingDestinations,
  copying,
  { name: "file totals", everyMs: 60_000, run: foldTotals },
  polling,
  givingUpOnUnpolled,
  backfillingDetails,
  checkingLists,
  revisitingUnfinished,
  { name: "settled finds", everyMs: 60_000, run: forgetSettledFinds },
  runs([providerKind, resendKind, copyKind, eraseKind, resendDeadKind, recoveryKind, searchKind]),
  forgettingRuns,
  { name: "alerts", everyMs: 10_000, run: () => reviewAlerts() },
  sendingAlerts,
  lateRetryClaims,
  summarizing,
  backfillingFacts,
  foldingEndings,
  pruning,
  erasing,
  { name: "superseded routines", everyMs: 3_600_000, run: dropSupersededRoutines },
];
