/** What stands in a stored request in place of a credential. Safe to import in the browser. */
export const MASK = "[masked]";
