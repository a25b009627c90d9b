import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { CanWriteProvider } from "@/components/ui/can-write";

export default function DashboardLayout({ children }: { children: ReactNode }) {
  return (
    <CanWriteProvider canWrite>
      <Shell>{children}</Shell>
    </CanWriteProvider>
  );
}
