import { Field, Select } from "@/components/ui/form";
import { ROLES, type Role } from "@/lib/auth/roles";
import { ROLE_TEXT } from "./role-text";

export function RoleField({ role, onChange }: { role: Role; onChange: (role: Role) => void }) {
  return (
    <Field label="Role" hint={ROLE_TEXT[role]}>
      <Select name="role" value={role} onChange={(event) => onChange(event.target.value as Role)}>
        {ROLES.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </Field>
  );
}
