import { RetentionSettings } from "@/components/retention/retention-settings";

export const metadata = { title: "Retention" };

export default function RetentionPage() {
  return <RetentionSettings />;
}
