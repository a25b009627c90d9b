import { formatCount } from "./format";

export const LAST_ROW =
  "mt-auto flex h-8 w-full shrink-0 items-center border-t px-3 text-muted text-xs -outline-offset-2 hover:bg-subtle/60 hover:text-ink";

interface ShowAllProps {
  count: number;
  /** What is counted, in the plural. */
  things: string;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}

/** The last row of a flush card whose list is cut short. */
export function ShowAll({ count, things, isOn, onChange }: ShowAllProps) {
  return (
    <button type="button" aria-expanded={isOn} onClick={() => onChange(!isOn)} className={LAST_ROW}>
      {isOn ? `Show fewer ${things}` : `Show all ${formatCount(count)} ${things}`}
    </button>
  );
}
