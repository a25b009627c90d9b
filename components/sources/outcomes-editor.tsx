"use client";

import { Plus, X } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { OUTCOMES } from "@/lib/common/words";

export type OutcomeRow = [name: string, outcome: string];

/** The rows as the setting that they stand for. One that is unfinished, or repeats a name, is left out. */
export function toOutcomes(rows: OutcomeRow[]): Record<string, string> {
  const names = rows.map(([name]) => name.trim());
  return Object.fromEntries(
    rows.filter(([name, outcome], index) => name.trim() && outcome && names.indexOf(name.trim()) === index),
  );
}

interface OutcomesEditorProps {
  label: string;
  hint: string;
  rows: OutcomeRow[];
  /** An event name that has been seen, to start a new row with. */
  suggestion: string | null;
  /** Event names that have been read lately, which a mapping must go on reading. */
  inUse: string[];
  onChange: (rows: OutcomeRow[]) => void;
}

interface RowProps {
  row: OutcomeRow;
  number: number;
  isRepeat: boolean;
  onChange: (row: OutcomeRow) => void;
  onRemove: () => void;
}

/** The browser refuses to submit the form while a row is half filled in, or repeats a name. */
function Row({ row: [name, outcome], number, isRepeat, onChange, onRemove }: RowProps) {
  const problem = isRepeat ? "This name is already mapped. Change it, or remove one of the two rows." : "";
  return (
    <div className="flex flex-col gap-1">
      <div className="flex gap-2">
        <Input
          ref={(input) => input?.setCustomValidity(problem)}
          aria-label={`Event name ${number}`}
          aria-invalid={isRepeat}
          placeholder="Event name"
          required
          pattern=".*\S.*"
          value={name}
          onChange={(event) => onChange([event.target.value, outcome])}
          className="flex-1 font-mono"
        />
        <Select
          aria-label={`Outcome ${number}`}
          required
          value={outcome}
          onChange={(event) => onChange([name, event.target.value])}
        >
          <option value="" disabled>
            Choose…
          </option>
          {[...OUTCOMES, "expired"].map((word) => (
            <option key={word}>{word}</option>
          ))}
        </Select>
        <Button variant="ghost" aria-label={`Remove event name ${number}`} onClick={onRemove}>
          <X />
        </Button>
      </div>
      {problem && (
        <p role="alert" className="text-bad text-xs">
          {problem}
        </p>
      )}
    </div>
  );
}

export function OutcomesEditor({ label, hint, rows, suggestion, inUse, onChange }: OutcomesEditorProps) {
  const names = rows.map(([name]) => name.trim());
  const newName = suggestion && !names.includes(suggestion) ? suggestion : "";
  const leftOut = rows.length > 0 ? [...new Set(inUse)].filter((name) => !names.includes(name)).sort() : [];
  return (
    <fieldset className="col-span-full flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1 font-medium">{label}</legend>
      {rows.map((row, index) => (
        <Row
          key={index}
          row={row}
          number={index + 1}
          isRepeat={names[index] !== "" && names.indexOf(row[0].trim()) < index}
          onChange={(changed) => onChange(rows.with(index, changed))}
          onRemove={() => onChange(rows.toSpliced(index, 1))}
        />
      ))}
      <Button size="sm" onClick={() => onChange([...rows, [newName, ""]])} className="max-w-full self-start">
        <Plus /> <span className="truncate">Map {newName || "an event name"}</span>
      </Button>
      {leftOut.length > 0 && (
        <Notice
          tone="warn"
          title={`This mapping leaves out ${leftOut.join(", ")}`}
          action={
            <Button
              size="sm"
              onClick={() => onChange([...rows, ...leftOut.map((name): OutcomeRow => [name, ""])])}
            >
              Add rows
            </Button>
          }
        >
          These events have arrived recently. Unless you map them, they will be unrecognized and not
          forwarded.
        </Notice>
      )}
      <p className="text-muted text-xs">{hint}</p>
      <p className="text-muted text-xs">
        A change applies to deliveries from now on. Jobs that are already stored keep their outcome.
      </p>
    </fieldset>
  );
}
