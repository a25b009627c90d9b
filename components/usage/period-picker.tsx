"use client";

import { useState } from "react";
import { FieldsForm } from "@/components/access/fields-form";
import { Button } from "@/components/ui/button";
import { Choice, Choices } from "@/components/ui/choices";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/form";
import { PERIOD_NAMES, PERIODS } from "./periods";
import type { UsageView } from "./use-usage-view";

const DAY_INPUT = { type: "date", required: true, min: "1971-01-01", max: "2999-12-31" };

function CustomRange({ view, onClose }: { view: UsageView; onClose: () => void }) {
  const [first, setFirst] = useState(view.days.first ?? "");
  return (
    <Dialog open onClose={onClose} title="Custom range">
      <FieldsForm
        names={["last"]}
        onSubmit={({ last }) => {
          view.setDays(first, last);
          onClose();
        }}
      >
        <div className="grid gap-3 sm:grid-cols-2">
          <Field label="First day">
            <Input {...DAY_INPUT} value={first} onChange={(event) => setFirst(event.target.value)} />
          </Field>
          <Field label="Last day">
            <Input {...DAY_INPUT} name="last" min={first} defaultValue={view.days.last ?? view.today} />
          </Field>
        </div>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit">
            Apply
          </Button>
        </DialogActions>
      </FieldsForm>
    </Dialog>
  );
}

export function PeriodPicker({ view }: { view: UsageView }) {
  const [isChoosing, setChoosing] = useState(false);
  return (
    <>
      <Choices label="Period" className="flex-wrap max-sm:*:grow max-[24rem]:*:px-1">
        {PERIOD_NAMES.map((name) => (
          <Choice key={name} isChosen={name === view.period} onClick={() => view.setPeriod(name)}>
            {PERIODS[name].label}
          </Choice>
        ))}
        <Choice isChosen={view.period === null} onClick={() => setChoosing(true)}>
          Custom
        </Choice>
      </Choices>
      {isChoosing && <CustomRange view={view} onClose={() => setChoosing(false)} />}
    </>
  );
}
