import type { Role } from "@/lib/auth/roles";

export const ROLE_TEXT: Record<Role, string> = {
  admin: "An admin can change everything, including secrets and the team.",
  operator:
    "An operator sees what a viewer sees, and can redeliver, resend, recover and dismiss. They cannot change settings or erase anything.",
  viewer: "A viewer sees jobs, deliveries and forwards, but cannot change anything.",
};
