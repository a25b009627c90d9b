import { JoinForm } from "@/components/access/join-form";

export const metadata = { title: "Set up" };

export default function SetupPage() {
  return <JoinForm remedy="If there is no account yet, start Landfall again: it prints a new link." />;
}
