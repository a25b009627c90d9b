"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/layout";
import { useMay } from "@/components/ui/me";
import { StateMessage } from "@/components/ui/states";

export function AdminsOnly({ what, children }: { what: string; children: ReactNode }) {
  if (useMay("admin")) return children;
  return (
    <Card>
      <StateMessage icon={Lock} title={`Only admins see ${what}`}>
        You are a viewer. An admin can change your role. Your own password is in the account menu.
      </StateMessage>
    </Card>
  );
}
