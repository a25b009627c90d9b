import { cookies, headers } from "next/headers";
import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { FirstViewProvider } from "@/components/ui/first-view";
import { MeProvider } from "@/components/ui/me";
import { prepareFirstView } from "@/lib/api/first-view";
import { admittedActor } from "@/lib/auth/actor";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  const actor = admittedActor(await headers());
  const jar = await cookies();
  return (
    <FirstViewProvider view={prepareFirstView(actor, (name) => jar.get(name)?.value)}>
      <MeProvider atLoad={actor}>
        <Shell>{children}</Shell>
      </MeProvider>
    </FirstViewProvider>
  );
}
