"use client";

import { Plus, X } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/form";
import { OUTCOMES } from "@/lib/common/words";

export type OutcomeRow = [name: string, outcome: string];

interface OutcomesEditorProps {
  label: string;
  hint: string;
  rows: OutcomeRow[];
  /** An event name that has been seen, to start a new row with. */
  suggestion: string | null;
  onChange: (rows: OutcomeRow[]) => void;
}

export function OutcomesEditor({ label, hint, rows, suggestion, onChange }: OutcomesEditorProps) {
  const newName = suggestion && !rows.some(([name]) => name === suggestion) ? suggestion : "";
  return (
    <fieldset className="col-span-full flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1 font-medium">{label}</legend>
      {rows.map(([name, outcome], index) => (
        <div key={index} className="flex gap-2">
          <Input
            aria-label={`Event name ${index + 1}`}
            placeholder="Event name"
            value={name}
            onChange={(event) => onChange(rows.with(index, [event.target.value, outcome]))}
            className="flex-1 font-mono"
          />
          <Select
            aria-label={`Outcome ${index + 1}`}
            value={outcome}
            onChange={(event) => onChange(rows.with(index, [name, event.target.value]))}
          >
            {[...OUTCOMES, "expired"].map((word) => (
              <option key={word}>{word}</option>
            ))}
          </Select>
          <Button
            variant="ghost"
            aria-label={`Remove event name ${index + 1}`}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          >
            <X />
          </Button>
        </div>
      ))}
      <Button
        size="sm"
        onClick={() => onChange([...rows, [newName, "completed"]])}
        className="max-w-full self-start"
      >
        <Plus /> <span className="truncate">Map {newName || "an event name"}</span>
      </Button>
      <p className="text-muted text-xs">{hint}</p>
    </fieldset>
  );
}
