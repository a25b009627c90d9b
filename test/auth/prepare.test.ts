import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { findOffer, join } from "@/lib/auth/join";
import { createSignInLink, redeemSignInLink } from "@/lib/auth/links";
import { passwordWork } from "@/lib/auth/password-work";
import { prepareAccess } from "@/lib/auth/prepare";
import { resetPassword } from "@/lib/auth/reset-password";
import { returnPath } from "@/lib/auth/return-path";
import { signedInMember, signIn } from "@/lib/auth/session";
import { resetSettings } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { useDatabase } from "../support/database";

const ADMIN = { email: "admin@example.test", password: "a long enough password" };

useDatabase();
beforeEach(async () => void (await db().user.deleteMany()));

function prepareWith(email = "", password = "") {
  Object.assign(process.env, { LANDFALL_ADMIN_EMAIL: email, LANDFALL_ADMIN_PASSWORD: password });
  resetSettings();
  return prepareAccess();
}
const tokenIn = (url: string | null) => new URL(url!).searchParams.get("token")!;

test("instances that start together make one first account, and later starts leave it alone", async () => {
  const started = await Promise.all([1, 2, 3].map(() => prepareWith(ADMIN.email, ADMIN.password)));
  expect(started.map(({ setupUrl }) => setupUrl)).toEqual([null, null, null]);
  await prepareWith("other@example.test", "another password");
  expect(await db().user.findMany()).toMatchObject([{ email: ADMIN.email, role: "admin" }]);
});

test("each instance's set-up link works, until one of them is used", async () => {
  const tokens = (await Promise.all([prepareWith(), prepareWith()])).map(({ setupUrl }) => tokenIn(setupUrl));
  for (const token of tokens) expect(await findOffer(token)).toEqual({ email: null, role: "admin" });
  const results = await Promise.allSettled(
    tokens.map((token, index) => join({ ...ADMIN, token, email: `${index}@example.test` }, null)),
  );
  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(await prepareWith()).toEqual({ setupUrl: null });
});

test("half an account or a short password stops the start, naming the setting", async () => {
  await expect(prepareWith(ADMIN.email)).rejects.toThrow(/both LANDFALL_ADMIN_EMAIL and/);
  await expect(prepareWith(ADMIN.email, "short")).rejects.toThrow(/LANDFALL_ADMIN_PASSWORD must have 8/);
});

test("a sign-in link works once", async () => {
  await prepareWith(ADMIN.email, ADMIN.password);
  const token = tokenIn(await createSignInLink(ADMIN.email));
  const members = await Promise.all([1, 2, 3].map(() => redeemSignInLink(token)));
  expect(members.filter(Boolean)).toHaveLength(1);
});

test("resetting a password ends the sessions and lifts the limit on attempts", async () => {
  await prepareWith(ADMIN.email, ADMIN.password);
  const cookie = (await signIn(new Headers(), ADMIN)).getSetCookie()[0]!.split(";")[0]!;
  expect(await signedInMember(new Headers({ cookie }))).toMatchObject({ name: ADMIN.email });
  await expect(signIn(new Headers(), { ...ADMIN, password: "wrong" })).rejects.toThrow(/Wrong/);
  await db().signInAttempts.updateMany({ data: { count: 10 } });

  await resetPassword(" ADMIN@example.test", "the new password");
  expect(await signedInMember(new Headers({ cookie }))).toBeNull();
  expect((await signIn(new Headers(), { ...ADMIN, password: "the new password" })).has("set-cookie")).toBe(
    true,
  );
});

test("password work goes one at a time, and one address cannot fill the queue", async () => {
  let running = 0;
  const work = async () => {
    const together = ++running;
    await new Promise(setImmediate);
    running--;
    return together;
  };
  const flood = Array.from({ length: 100 }, () =>
    passwordWork("192.0.2.1", work).catch((error) => error.code),
  );
  expect(await passwordWork("192.0.2.2", work)).toBe(1);
  expect(await Promise.all(flood)).toEqual([...Array(16).fill(1), ...Array(84).fill("rate_limited")]);
});

test("the return path stays on this site", () => {
  expect(returnPath("/jobs/sume/a%2Fb?outcome=failed")).toBe("/jobs/sume/a%2Fb?outcome=failed");
  const pieces = fc.constantFrom(
    "/",
    "\\",
    ".",
    "..",
    "\t",
    "\n",
    " ",
    "%2e",
    "@",
    "https:",
    "javascript:",
    "other.test",
    "?",
  );
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      expect(new URL(returnPath(`/${parts.join("")}`), "https://ours.test").origin).toBe("https://ours.test");
      expect(returnPath(parts.join(""))).toMatch(/^\//);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
