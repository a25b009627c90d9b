export function Logo() {
  return (
    <span className="flex items-center gap-2 font-semibold tracking-tight">
      <svg viewBox="0 0 24 24" className="size-6" aria-hidden="true">
        <rect width="24" height="24" rx="6" className="fill-accent" />
        <path
          d="M12 5v9m-4-4 4 4 4-4M6 18h12"
          className="fill-none stroke-surface stroke-2"
          strokeLinecap="round"
          strokeLinejoin="round"
        />
      </svg>
      Landfall
    </span>
  );
}
