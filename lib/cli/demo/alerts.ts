import { createChannel } from "@/lib/alerts/channels";
import { reviewAlerts } from "@/lib/alerts/review";
import { db } from "@/lib/db/client";
import { SimulatedApp } from "@/lib/simulators/app";
import { waitUntil } from "./wait";

export async function addAlertChannel(): Promise<void> {
  const chat = await SimulatedApp.start();
  await createChannel({ name: "Team chat", url: chat.url, format: "slack" });
}

/** So that the Overview is complete at first sight, and not only after the worker's next look. */
export function openAlerts(): Promise<void> {
  return waitUntil(async () => {
    await reviewAlerts();
    return (await db().alert.count({ where: { kind: "model_failing" } })) > 0;
  });
}
