import { JoinForm } from "@/components/access/join-form";

export const metadata = { title: "Invitation" };

export default function InvitePage() {
  return <JoinForm remedy="Ask an admin for a new invitation." />;
}
