import { randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { resetPassword } from "@/lib/auth/reset-password";
import { withExistingData } from "@/lib/runtime/database";
import { tell } from "@/lib/runtime/progress";

/** The password is never an argument, where the process list and the shell's history would show it. */
export async function resetPasswordCommand(email: string, { passwordStdin = false }): Promise<void> {
  const password = passwordStdin
    ? (await text(process.stdin)).replace(/\r?\n$/, "")
    : randomBytes(15).toString("base64url");
  await withExistingData(() => resetPassword(email, password));
  tell(
    `${email} is signed out everywhere, and has ${passwordStdin ? "the new password." : "this password:"}`,
  );
  if (!passwordStdin) console.log(password);
}
