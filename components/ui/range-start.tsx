import { Pin } from "lucide-react";
import { Button } from "./button";
import { useTimeZone } from "./preferences";
import { useClock, useFilterTime } from "./relative-time";
import { type RANGES, rangeStart } from "./time-range";

/** Where a range begins at this moment; blank with no range. */
export function useRangeStart(range: keyof typeof RANGES | null): string {
  const timeZone = useTimeZone();
  return useClock((now) => (range ? rangeStart(range, now, timeZone) : ""));
}

/** Says where a sliding range starts, and offers to stop it. */
export function RangeStart({ start, onPin }: { start: string; onPin: (from: string, to: string) => void }) {
  const timeText = useFilterTime();
  if (!start) return null;
  return (
    <span className="flex items-center gap-1.5 pl-2 text-muted text-xs">
      Since {timeText(start)}
      <Button
        variant="ghost"
        size="sm"
        title="Stop the range from moving, so that a copied link shows the same period"
        onClick={() => onPin(start, new Date().toISOString())}
      >
        <Pin /> Pin this range
      </Button>
    </span>
  );
}
