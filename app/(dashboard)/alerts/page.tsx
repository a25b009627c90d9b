import { AlertList } from "@/components/alerts/alert-list";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/layout";

export const metadata = { title: "Alert history" };

export default function Page() {
  return (
    <>
      <PageHeader
        title="Alert history"
        back={{ label: "Overview", href: "/" }}
        actions={<ButtonLink href="/settings/alerts">Alert settings</ButtonLink>}
      />
      <AlertList state="open" />
      <AlertList state="cleared" />
    </>
  );
}
