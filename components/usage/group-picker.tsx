"use client";

import { Check } from "lucide-react";
import { useId } from "react";
import { useMetadataKeys } from "@/components/jobs/use-metadata-keys";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/form";
import {
  BUILT_IN_GROUPS,
  type GroupName,
  groupNamed,
  isBuiltInGroup,
  MAX_GROUP_NAMES,
} from "@/lib/usage/groups";
import { groupLabel } from "./group-text";

const KEYS_IN_SIGHT = 3;
const LIMIT = `Up to ${MAX_GROUP_NAMES} at once`;

export function GroupPicker({ by, onChange }: { by: GroupName[]; onChange: (by: GroupName[]) => void }) {
  const listId = useId();
  // A comma ends a name. The key `model` names the model for some providers, which has a button already.
  const keys = useMetadataKeys().filter((key) => !key.includes(",") && key !== "model");
  const offered = [
    ...new Set<GroupName>([
      ...keys.slice(0, KEYS_IN_SIGHT).map((key) => `metadata.${key}` as const),
      ...by.filter((name) => !isBuiltInGroup(name)),
      ...BUILT_IN_GROUPS,
    ]),
  ];
  const isFull = by.length >= MAX_GROUP_NAMES;

  return (
    <fieldset aria-label="Group by" className="flex min-w-0 flex-wrap items-center gap-1.5">
      <span className="mr-1 font-semibold">Group by</span>
      {offered.map((name) => {
        const isOn = by.includes(name);
        return (
          <Button
            key={name}
            size="sm"
            variant={isOn ? "primary" : "secondary"}
            aria-pressed={isOn}
            disabled={isFull && !isOn}
            title={isFull && !isOn ? LIMIT : undefined}
            onClick={() => onChange(offered.filter((one) => by.includes(one) !== (one === name)))}
          >
            {isOn && <Check />}
            <span className="max-w-48 truncate">{groupLabel(name)}</span>
          </Button>
        );
      })}
      <form
        action={(form) => {
          const name = groupNamed(`metadata.${form.get("key")}`);
          if (name) onChange([name, ...by]);
        }}
      >
        <Input
          name="key"
          aria-label="Another metadata key"
          placeholder="Other metadata key"
          list={listId}
          autoComplete="off"
          enterKeyHint="go"
          pattern="[^,]*"
          disabled={isFull}
          title={isFull ? LIMIT : "A key with no comma. Press Enter to group by it."}
          className="h-6.5! w-40 text-xs"
        />
        <datalist id={listId}>
          {keys.slice(KEYS_IN_SIGHT).map((key) => (
            <option key={key} value={key} />
          ))}
        </datalist>
      </form>
    </fieldset>
  );
}
