import clsx from "clsx";

/** Keeps the place of figures that are on their way. One on a page `speaks` for them all. */
export function Placeholder({ className, speaks }: { className: string; speaks?: boolean }) {
  return (
    <div
      className={clsx("grid place-items-center rounded-lg border bg-surface text-muted shadow-xs", className)}
    >
      {speaks && <span role="status">Loading</span>}
    </div>
  );
}
