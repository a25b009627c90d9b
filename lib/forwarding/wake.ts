import { wake } from "@/lib/work/wake";

export const FORWARDS = "forwards";

/** Call after committing forwards. It is kept out of the commit, where a notification would make instances take turns. */
export const wakeSenders = () => wake(FORWARDS);
