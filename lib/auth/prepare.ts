import { settings } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { createLink } from "./links";
import { addMember, changeTeam } from "./members";
import { hashPassword } from "./password-work";
import { newPassword } from "./schemas";

function adminFromEnvironment(): { email: string; password: string } | undefined {
  const { adminEmail: email, adminPassword: password } = settings();
  if (!email && !password) return;
  if (!email || !password)
    throw new Error("Set both LANDFALL_ADMIN_EMAIL and LANDFALL_ADMIN_PASSWORD, or neither.");
  const problem = newPassword.safeParse(password).error?.issues[0];
  if (problem) throw new Error(`LANDFALL_ADMIN_PASSWORD ${problem.message}.`);
  return { email, password };
}

/** While there is no account, makes the first one from the environment or else a link that does. */
export async function prepareAccess(): Promise<{ setupUrl: string | null }> {
  const admin = adminFromEnvironment();
  if (await db().user.count()) return { setupUrl: null };
  // Hashing can take longer than a transaction may stay idle.
  const passwordHash = admin && (await hashPassword(admin.password));
  return changeTeam(async (client) => {
    if (await client.user.count()) return { setupUrl: null };
    if (!admin || !passwordHash)
      return { setupUrl: (await createLink(client, "setup", { role: "admin" })).url };
    await addMember(client, admin.email, "admin", passwordHash);
    return { setupUrl: null };
  });
}
