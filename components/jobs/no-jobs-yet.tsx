import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/states";

export function NoJobsYet({ children }: { children: ReactNode }) {
  return (
    <EmptyState
      title="No job has arrived yet"
      action={
        <ButtonLink href="/" variant="primary">
          Connect a provider
        </ButtonLink>
      }
    >
      {children}
    </EmptyState>
  );
}
