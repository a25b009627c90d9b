import { useBulkActions } from "@/components/bulk/bulk-actions";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { jobOfKey } from "./job-key";

export function TickedBar({ keys, onClear }: { keys: ReadonlySet<string>; onClear: () => void }) {
  const { opens, dialog } = useBulkActions({ selection: [...keys].map(jobOfKey) });
  return (
    <section
      aria-label="Selected jobs"
      className="sticky bottom-4 z-10 mx-auto flex flex-wrap items-center gap-1.5 rounded-xl border border-line-strong bg-surface py-2 pr-2 pl-4 shadow-lg [body:has(#side-panel)_&]:ml-0"
    >
      <span className="mr-2 font-medium text-dense tabular-nums">{plural(keys.size, "job")} selected</span>
      <Button {...opens("redeliver")}>Redeliver…</Button>
      <Button {...opens("resend")}>Resend…</Button>
      <Button {...opens("copy")}>Copy files…</Button>
      <Button {...opens("erase")}>Erase…</Button>
      <Button variant="ghost" onClick={onClear}>
        Clear
      </Button>
      {dialog}
    </section>
  );
}
