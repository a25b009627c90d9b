"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/layout";
import { useMe } from "@/components/ui/me";
import { StateMessage } from "@/components/ui/states";
import { A_ROLE, roleWith } from "@/lib/auth/roles";

export function AdminsOnly({ what, children }: { what: string; children: ReactNode }) {
  const role = roleWith(useMe()?.scopes ?? []);
  if (role === "admin") return children;
  return (
    <Card>
      <StateMessage icon={Lock} title={`Only admins see ${what}`}>
        You are {A_ROLE[role]}. An admin can change your role. Your own password is in the account menu.
      </StateMessage>
    </Card>
  );
}
