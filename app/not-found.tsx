"use client";

import { SearchX } from "lucide-react";
import { ButtonLink } from "@/components/ui/button";
import { StateMessage } from "@/components/ui/states";

export default function NotFound() {
  return (
    <main className="pt-24">
      <h1 className="sr-only">Not found</h1>
      <StateMessage
        icon={SearchX}
        title="There is no such page"
        action={<ButtonLink href="/jobs">Go to Jobs</ButtonLink>}
      >
        Check the address, or search for the job by its id.
      </StateMessage>
    </main>
  );
}
