import type { BackgroundWork } from "@/lib/background/work";
import { sendDueMessages } from "./outbox";
import { reviewAlerts } from "./review";

export const alertWork: BackgroundWork = {
  tasks: {},
  sweeps: [
    { name: "alerts", everyMs: 10_000, run: () => reviewAlerts() },
    { name: "alert messages", everyMs: 2_000, run: sendDueMessages },
  ],
};
