import { AdminsOnly } from "@/components/access/admins-only";
import { Invitations } from "@/components/access/invitations";
import { Members } from "@/components/access/members";

export const metadata = { title: "Team" };

export default function TeamPage() {
  return (
    <AdminsOnly what="the team">
      <Members />
      <Invitations />
    </AdminsOnly>
  );
}
