import { useSearchParams } from "next/navigation";
import { undeliveredState } from "@/lib/forwarding/words";

/** The state of forward that the job list is filtered to. A resend from that list is for those forwards alone. */
export const useFilteredState = () => undeliveredState(useSearchParams().get("forwarding"));
