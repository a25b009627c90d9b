import clsx from "clsx";
import type { ComponentProps } from "react";

/** Put it in a flush Card. It scrolls sideways where it does not fit. */
export function Table({ label, className, ...props }: ComponentProps<"table"> & { label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table aria-label={label} {...props} className={clsx("w-full text-left text-dense", className)} />
    </div>
  );
}

export function Th({ className, ...props }: ComponentProps<"th">) {
  return (
    <th
      scope="col"
      {...props}
      className={clsx("h-9 whitespace-nowrap px-3 font-medium text-muted text-xs", className)}
    />
  );
}

export function Tr({ className, ...props }: ComponentProps<"tr">) {
  return (
    <tr
      {...props}
      className={clsx(
        "border-t -outline-offset-2 aria-[current=true]:bg-accent-soft",
        props.onClick && "cursor-pointer hover:bg-subtle/60",
        className,
      )}
    />
  );
}

export function Td({ className, ...props }: ComponentProps<"td">) {
  return <td {...props} className={clsx("h-10 px-3 py-1", className)} />;
}
