import { cookies, headers } from "next/headers";
import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { FirstViewProvider } from "@/components/ui/first-view";
import { MeProvider } from "@/components/ui/me";
import { prepareFirstView, readerFor } from "@/lib/api/first-view";
import { routeFinder } from "@/lib/api/route-modules";
import { admittedActor } from "@/lib/auth/passes";
import { ROUTES } from "../api/v1/routes";

const findRoute = routeFinder(ROUTES);

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  const sent = await headers();
  const jar = await cookies();
  return (
    <FirstViewProvider view={prepareFirstView(readerFor(findRoute, sent), (name) => jar.get(name)?.value)}>
      <MeProvider atLoad={admittedActor(sent)}>
        <Shell>{children}</Shell>
      </MeProvider>
    </FirstViewProvider>
  );
}
