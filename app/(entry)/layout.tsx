import type { ReactNode } from "react";
import { Logo } from "@/components/shell/logo";
import { Card } from "@/components/ui/layout";

export default function EntryLayout({ children }: { children: ReactNode }) {
  return (
    <main className="mx-auto flex max-w-sm flex-col items-center gap-6 px-4 py-[14vh]">
      <Logo />
      <Card className="flex w-full flex-col gap-5 rounded-xl! p-6!">{children}</Card>
    </main>
  );
}
