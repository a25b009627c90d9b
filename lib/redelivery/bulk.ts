import { startBulkRun } from "@/lib/bulk/runs";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { providerKind } from "./bulk-provider";
import { resendKind, resendTargetsOf } from "./bulk-resend";
import type { JobsBulk } from "./schemas";
import { countTargets, targetsOf } from "./targets";

const LABELS = {
  redeliver: "Redeliver from the provider",
  poll: "Poll jobs",
  resend: "Resend to your app",
};

export async function startJobsBulk(request: JobsBulk, requestedBy: string): Promise<BulkRunView> {
  const { action } = request;
  const targets = await (action === "resend" ? resendTargetsOf(request) : targetsOf(request));
  const run = { total: await countTargets(targets), label: LABELS[action], requestedBy };
  return action === "resend"
    ? startBulkRun(resendKind, { ...run, filter: targets })
    : startBulkRun(providerKind, { ...run, filter: { action, targets } });
}
