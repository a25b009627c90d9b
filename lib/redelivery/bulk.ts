import { startBulkRun } from "@/lib/bulk/runs";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { requireCopying } from "@/lib/copying/actions";
import { copyKind } from "./bulk-copy";
import { startErasure } from "./bulk-erase";
import { providerKind } from "./bulk-provider";
import { resendKind, resendTargetsOf } from "./bulk-resend";
import type { JobsBulk } from "./schemas";
import { countTargets, targetsOf } from "./targets";

const LABELS = {
  redeliver: "Redeliver from the provider",
  poll: "Poll jobs",
  resend: "Resend to your app",
  copy: "Copy files",
};

export async function startJobsBulk(request: JobsBulk, requestedBy: string): Promise<BulkRunView> {
  const { action } = request;
  if (action === "erase") return startErasure(request, requestedBy);
  if (action === "copy") requireCopying();
  const targets = await (action === "resend" ? resendTargetsOf(request) : targetsOf(request));
  const run = { total: await countTargets(targets), label: LABELS[action], requestedBy };
  if (action === "copy") return startBulkRun(copyKind, { ...run, filter: targets });
  return action === "resend"
    ? startBulkRun(resendKind, { ...run, filter: targets })
    : startBulkRun(providerKind, { ...run, filter: { action, targets } });
}
