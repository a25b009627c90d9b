"use client";

import { Check, ChevronDown } from "lucide-react";
import { useId } from "react";
import { Button } from "@/components/ui/button";
import { Choice, Choices } from "@/components/ui/choices";
import { Input } from "@/components/ui/form";
import { MENU_ITEM, Menu } from "@/components/ui/menu";
import { BUILT_IN_GROUPS, type GroupName, groupNamed, MAX_GROUP_NAMES } from "@/lib/usage/groups";
import { groupLabel } from "./group-text";
import { useUsageKeys } from "./use-usage-keys";

const IN_SIGHT: GroupName[] = ["model", "source", "day"];
const KEYS_IN_MENU = 5;

interface PickerProps {
  by: GroupName[];
  onChange: (by: GroupName[]) => void;
}

const groupOfKey = (key: string) => `metadata.${key}` as const;

/** The usual groupings, one click each. */
export function GroupChoices({ by, onChange }: PickerProps) {
  const { keys, customerKey = keys[0] } = useUsageKeys();
  const offered = new Set([...IN_SIGHT, ...(customerKey ? [groupOfKey(customerKey)] : []), ...by]);
  return (
    <Choices label="Group by" className="flex-wrap">
      {[...offered].map((name) => (
        <Choice key={name} isChosen={by.includes(name)} onClick={() => onChange([name])}>
          <span className="max-w-48 truncate first-letter:uppercase">{groupLabel(name)}</span>
        </Choice>
      ))}
    </Choices>
  );
}

/** Every grouping, and several at once. */
export function GroupMenu({ by, onChange }: PickerProps) {
  const listId = useId();
  const { keys } = useUsageKeys();
  const offered = new Set([...BUILT_IN_GROUPS, ...keys.slice(0, KEYS_IN_MENU).map(groupOfKey), ...by]);
  const isFull = by.length >= MAX_GROUP_NAMES;
  return (
    <Menu
      variant="ghost"
      trigger={
        <>
          More groups <ChevronDown />
        </>
      }
    >
      <p className="px-2.5 py-1 text-muted text-xs">Combine up to {MAX_GROUP_NAMES}</p>
      {[...offered].map((name) => {
        const isOn = by.includes(name);
        return (
          <Button
            key={name}
            {...MENU_ITEM}
            data-keeps-menu
            aria-pressed={isOn}
            disabled={isFull && !isOn}
            onClick={() => onChange(isOn ? by.filter((other) => other !== name) : [...by, name])}
          >
            <Check className={isOn ? "" : "invisible"} />
            <span className="truncate first-letter:uppercase">{groupLabel(name)}</span>
          </Button>
        );
      })}
      <form
        className="p-1"
        action={(form) => {
          const name = groupNamed(`metadata.${form.get("key")}`);
          if (name) onChange([...by, name]);
        }}
      >
        <Input
          name="key"
          aria-label="Another metadata key"
          placeholder="Another metadata key"
          list={listId}
          autoComplete="off"
          enterKeyHint="go"
          pattern="[^,]*"
          disabled={isFull}
          title="A key with no comma. Press Enter to group by it."
          className="w-full"
        />
        <datalist id={listId}>
          {keys.slice(KEYS_IN_MENU).map((key) => (
            <option key={key} value={key} />
          ))}
        </datalist>
      </form>
    </Menu>
  );
}
