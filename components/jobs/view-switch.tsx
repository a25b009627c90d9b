import { LayoutGrid, Rows3 } from "lucide-react";
import { Choice, Choices } from "@/components/ui/choices";

const VIEWS = [
  [null, "List", Rows3],
  ["gallery", "Gallery", LayoutGrid],
] as const;
export type View = (typeof VIEWS)[number][0];

export function ViewSwitch({ view, onChange }: { view: View; onChange: (view: View) => void }) {
  return (
    <Choices label="View">
      {VIEWS.map(([value, label, Icon]) => (
        <Choice key={label} isChosen={value === view} onClick={() => value === view || onChange(value)}>
          <Icon /> <span className="max-sm:sr-only">{label}</span>
        </Choice>
      ))}
    </Choices>
  );
}
