import { AdminsOnly } from "@/components/access/admins-only";
import { Tokens } from "@/components/access/tokens";

export const metadata = { title: "API tokens" };

export default function TokensPage() {
  return (
    <AdminsOnly what="API tokens">
      <Tokens />
    </AdminsOnly>
  );
}
