export const ERASE_KIND = "erase_jobs";

/** Whoever may start a run may cancel it. */
export const scopeToCancel = ({ kind }: { kind: string }) => (kind === ERASE_KIND ? "admin" : "operate");
