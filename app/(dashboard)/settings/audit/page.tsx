import { AdminsOnly } from "@/components/access/admins-only";
import { AuditTrail } from "@/components/access/audit-trail";

export const metadata = { title: "Audit trail" };

export default function AuditPage() {
  return (
    <AdminsOnly what="the audit trail">
      <AuditTrail />
    </AdminsOnly>
  );
}
