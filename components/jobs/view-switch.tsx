import { LayoutGrid, Rows3 } from "lucide-react";
import { Button } from "@/components/ui/button";

const VIEWS = [
  [null, "List", Rows3],
  ["gallery", "Gallery", LayoutGrid],
] as const;
type View = (typeof VIEWS)[number][0];

export function ViewSwitch({ view, onChange }: { view: View; onChange: (view: View) => void }) {
  return (
    <fieldset aria-label="View" className="flex h-8 items-center rounded-md border bg-subtle px-0.5">
      {VIEWS.map(([value, label, Icon]) => (
        <Button
          key={label}
          size="sm"
          variant={value === view ? "secondary" : "ghost"}
          aria-pressed={value === view}
          onClick={() => value === view || onChange(value)}
        >
          <Icon /> <span className="max-sm:sr-only">{label}</span>
        </Button>
      ))}
    </fieldset>
  );
}
