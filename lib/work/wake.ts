import { processWide } from "@/lib/common/process-wide";
import { Bell } from "./bell";

const bells = processWide("work-bells", (): Record<string, Bell> => ({}));

export function bellOf(workName: string): Bell {
  bells[workName] ??= new Bell();
  return bells[workName];
}

/** Call after committing due rows, so that this process looks for them at once. Others find them at their next look. */
export function wake(workName: string): void {
  bellOf(workName).ring();
}
