import { headers } from "next/headers";
import type { ReactNode } from "react";
import { AccountMenu } from "@/components/access/account-menu";
import { BulkBar } from "@/components/bulk/bulk-bar";
import { Shell } from "@/components/shell/shell";
import { MeProvider } from "@/components/ui/me";
import { admittedActor } from "@/lib/auth/actor";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  return (
    <MeProvider atLoad={admittedActor(await headers())}>
      <Shell banner={<BulkBar />} account={<AccountMenu />}>
        {children}
      </Shell>
    </MeProvider>
  );
}
