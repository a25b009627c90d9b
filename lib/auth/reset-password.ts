import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { attemptPassword, forgetAttempts } from "./attempts";
import { type NewEntry, recordAudit } from "./audit";
import { hashPassword, verifyPassword } from "./password-work";
import { newPassword } from "./schemas";

async function replacePassword(userId: string, password: string, entry: NewEntry): Promise<void> {
  const passwordHash = await hashPassword(password);
  await db().$transaction(async (client) => {
    await client.account.updateMany({ where: { userId }, data: { password: passwordHash } });
    await client.session.deleteMany({ where: { userId } });
    await recordAudit(client, { ...entry, target: userId });
  });
}

/** For whoever runs the server. Ends the member's sessions and lifts the limit on their attempts. */
export async function resetPassword(typedEmail: string, password: string): Promise<void> {
  const problem = newPassword.safeParse(password).error?.issues[0];
  if (problem) throw new AppError("invalid_request", `The password ${problem.message}.`);
  const email = typedEmail.trim().toLowerCase();
  const user = await db().user.findUnique({ where: { email } });
  if (!user) throw new AppError("not_found", `No member has the address ${email}.`);
  await replacePassword(user.id, password, {
    actor: "landfall",
    actorKind: "command",
    action: "password.reset",
    targetName: email,
  });
  await forgetAttempts(email);
  await forgetAttempts(user.id);
}

/** Ends all of the member's sessions. A stolen session gets no more guesses than the sign-in page gives. */
export async function changePassword(
  { memberId, name: email }: { memberId: string; name: string },
  change: { currentPassword: string; newPassword: string },
  address: string | null,
): Promise<void> {
  await attemptPassword({ email, address, knownAs: memberId }, async () => {
    const account = await db().account.findFirst({ where: { userId: memberId } });
    if (!account || !(await verifyPassword(account.password, change.currentPassword))) {
      throw new AppError("invalid_request", "The current password is wrong.");
    }
    await replacePassword(memberId, change.newPassword, {
      actor: email,
      actorKind: "member",
      address,
      action: "password.change",
      targetName: email,
    });
  });
}
