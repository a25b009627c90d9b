import type { Role } from "@/lib/auth/roles";

export const ROLE_TEXT: Record<Role, string> = {
  admin: "An admin can change everything, including secrets and the team.",
  viewer: "A viewer sees jobs, deliveries and forwards, and changes nothing.",
};
