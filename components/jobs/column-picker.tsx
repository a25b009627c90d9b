"use client";

import { Columns3 } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/form";
import { MAX_FILTER_TEXT, MAX_FILTER_VALUES } from "@/lib/jobs/metadata-pairs";
import type { MetadataColumns } from "./use-metadata-columns";

function Choices({
  columns: { keys, inUse, choose },
  onClose,
}: {
  columns: MetadataColumns;
  onClose: () => void;
}) {
  // Settled once, so that no box moves under the pointer as jobs arrive.
  const [offered] = useState([...new Set([...inUse, ...keys])]);
  const [other, setOther] = useState("");
  const isFull = keys.length >= MAX_FILTER_VALUES;
  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (other.trim()) choose([...new Set([...keys, other.trim()])]);
        onClose();
      }}
    >
      <p className="text-muted">
        {offered.length > 0
          ? `Up to ${MAX_FILTER_VALUES} metadata keys get a column, in the list and in its CSV.`
          : "No recent job has metadata. Add a query such as ?customer=acme to a job's webhook URL, and its keys appear here."}
      </p>
      <div className="wrap-anywhere grid grid-cols-2 gap-1 empty:hidden sm:grid-cols-3">
        {offered.map((key) => (
          <Checkbox
            key={key}
            label={key}
            checked={keys.includes(key)}
            disabled={isFull && !keys.includes(key)}
            onChange={({ target }) =>
              choose(target.checked ? [...keys, key] : keys.filter((one) => one !== key))
            }
          />
        ))}
      </div>
      <Field label="Another key" hint="For one that only older jobs have.">
        <Input
          value={other}
          maxLength={MAX_FILTER_TEXT}
          disabled={isFull}
          onChange={(event) => setOther(event.target.value)}
        />
      </Field>
      <DialogActions>
        <Button type="submit" variant="primary">
          Done
        </Button>
      </DialogActions>
    </form>
  );
}

export function ColumnPicker({ columns }: { columns: MetadataColumns }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="ghost" onClick={() => setOpen(true)}>
        <Columns3 /> <span className="max-sm:sr-only">Columns</span>
      </Button>
      <Dialog open={isOpen} onClose={() => setOpen(false)} title="Metadata columns">
        <Choices columns={columns} onClose={() => setOpen(false)} />
      </Dialog>
    </>
  );
}
