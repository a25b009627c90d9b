"use client";

import { type ChangeEvent, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Select } from "@/components/ui/form";
import { formatTime } from "@/components/ui/time-format";
import { browserTimeZone } from "@/components/ui/time-range";
import { fullIsoTime } from "@/lib/common/time-text";
import { ERROR_CATEGORIES } from "@/lib/common/words";
import { FORWARD_STATES } from "@/lib/forwarding/words";
import type { FilterName } from "@/lib/jobs/fields";
import { CATEGORY_TEXT } from "./error-text";
import { FILTER_LABELS } from "./filter-labels";
import { dayOf, rangeOfDay } from "./time-choice";
import { given, type JobFilterState } from "./use-job-filter";

const FLAGS = ["degraded", "hasDuplicates", "hasRetries", "conflicting", "overflow", "test"] as const;

/** An ISO time as a `datetime-local` input holds it. */
const toLocal = (time = "") => formatTime(time && fullIsoTime(time), "input", browserTimeZone());

export function MoreFilters({ filter, onClose }: { filter: JobFilterState; onClose: () => void }) {
  const [draft, setDraft] = useState(filter.values);
  // The times are left to their inputs while they are typed, and start afresh when a day is picked.
  const [pickedDay, setPickedDay] = useState<string>();

  // Edits the first of several values. The chips remove the others.
  const text = (name: FilterName) => ({
    value: draft[name][0] ?? "",
    onChange: (event: ChangeEvent<{ value: string }>) =>
      setDraft({ ...draft, [name]: [event.target.value, ...draft[name].slice(1)] }),
  });
  const time = (name: "from" | "to") => ({
    type: "datetime-local",
    max: "9999-12-31T23:59",
    defaultValue: toLocal(draft[name][0]),
    onChange: ({ target }: ChangeEvent<{ value: string }>) =>
      setDraft({ ...draft, range: null, [name]: given(target.value && new Date(target.value).toJSON()) }),
  });

  return (
    <Dialog open onClose={onClose} title="More filters">
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          filter.set(draft);
          onClose();
        }}
      >
        <div className="grid grid-cols-2 gap-1 sm:grid-cols-3">
          {FLAGS.map((name) => (
            <Checkbox
              key={name}
              label={FILTER_LABELS[name]("true")}
              checked={draft[name][0] === "true"}
              onChange={(event) => setDraft({ ...draft, [name]: event.target.checked ? ["true"] : [] })}
            />
          ))}
        </div>
        <div className="grid gap-3 sm:grid-cols-2">
          <Field label="One day">
            <Input
              type="date"
              max="9999-12-30"
              defaultValue={dayOf(filter.values, browserTimeZone())}
              onChange={({ target }) => {
                setDraft({ ...draft, ...rangeOfDay(target.value, browserTimeZone()) });
                setPickedDay(target.value);
              }}
            />
          </Field>
          <Field label="Error category">
            <Select {...text("errorCategory")}>
              <option value="">Any</option>
              {ERROR_CATEGORIES.map((category) => (
                <option key={category} value={category}>
                  {CATEGORY_TEXT[category]}
                </option>
              ))}
            </Select>
          </Field>
          <Field label="From">
            <Input key={pickedDay} {...time("from")} />
          </Field>
          <Field label="Before">
            <Input key={pickedDay} {...time("to")} min={toLocal(draft.from[0])} />
          </Field>
          <Field label="Metadata key">
            <Input
              placeholder="orderId"
              required={Boolean(draft.metadataValue[0])}
              {...text("metadataKey")}
            />
          </Field>
          <Field label="Metadata value">
            <Input required={Boolean(draft.metadataKey[0])} {...text("metadataValue")} />
          </Field>
          <Field label="Forwarding state">
            <Select {...text("forwarding")}>
              <option value="">Any</option>
              {FORWARD_STATES.map((state) => (
                <option key={state}>{state}</option>
              ))}
              <option value="none">not forwarded</option>
            </Select>
          </Field>
          <Field label="Forward attempts, at least">
            <Input type="number" min={2} max={10_000} {...text("minAttempts")} />
          </Field>
          <Field label="Late jobs">
            <Select {...text("watch")}>
              <option value="">Any</option>
              <option value="overdue">Overdue</option>
              <option value="given_up">Given up</option>
            </Select>
          </Field>
          <Field label="Files">
            <Select {...text("files")}>
              <option value="">Any</option>
              <option value="lost">Lost</option>
              <option value="waiting">Waiting to be copied</option>
            </Select>
          </Field>
        </div>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" type="submit">
            Apply
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
