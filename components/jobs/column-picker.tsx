"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/form";
import { MAX_FILTER_TEXT, MAX_FILTER_VALUES } from "@/lib/jobs/metadata-pairs";
import { MOST_SHOWN, useMetadataColumns } from "./use-metadata-columns";

export function ColumnPicker({ onClose }: { onClose: () => void }) {
  const { keys, inUse = [], choose } = useMetadataColumns();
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
          ? `The list shows the first ${MOST_SHOWN} keys that you tick. The CSV export has all of them, up to ${MAX_FILTER_VALUES}.`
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
      <Field label="Another key" hint="For a key that only older jobs have.">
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
