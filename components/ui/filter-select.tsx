import clsx from "clsx";
import { ChevronDown } from "lucide-react";

/** A filter is quiet until it is set. */
export const filterLook = (isSet: boolean) =>
  clsx(
    "relative flex h-7 max-w-full items-center gap-1 rounded-md px-2 font-medium text-dense sm:max-w-72",
    isSet ? "bg-accent-soft text-accent" : "text-muted hover:bg-subtle hover:text-ink",
  );

interface FilterSelectProps {
  label: string;
  /** The choice of no filter. */
  any: string;
  value: string;
  options: { value: string; text: string }[];
  onChange: (value: string) => void;
}

/** The browser's own list, laid unseen over a word, since a select is as wide as its longest option. */
export function FilterSelect({ label, any, value, options, onChange }: FilterSelectProps) {
  const chosen = options.find((option) => option.value === value);
  return (
    <span className={clsx(filterLook(value !== ""), "outline-accent has-focus-visible:outline-2")}>
      <span aria-hidden className="truncate">
        {chosen?.text ?? label}
      </span>
      <ChevronDown className="size-3.5" />
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className="absolute inset-0 size-full cursor-pointer opacity-0"
      >
        <option value="">{any}</option>
        {options.map(({ value, text }) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </span>
  );
}
