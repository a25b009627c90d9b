import { expect, test } from "vitest";
import { authorize } from "@/lib/auth/authorize";
import { admittedActor, issuePass, PASS_HEADER } from "@/lib/auth/passes";

test("a pass only reads, only within its member's role, and only until it is revoked", async () => {
  const viewer = { name: "viewer@example.test", memberId: "1", scopes: ["read"] };
  const { pass, revoke } = issuePass(viewer);
  const headers = new Headers({ [PASS_HEADER]: pass });
  const ask = (method, scope, sent = headers) => authorize({ method, headers: sent }, scope);

  expect(await ask("GET", "read")).toEqual(viewer);
  expect(admittedActor(headers)).toEqual(viewer);
  await expect(ask("GET", "admin")).rejects.toMatchObject({ code: "forbidden" });
  await expect(ask("POST", "read")).rejects.toMatchObject({ code: "unauthorized" });
  await expect(ask("GET", "read", new Headers())).rejects.toMatchObject({ code: "unauthorized" });
  revoke();
  await expect(ask("GET", "read")).rejects.toMatchObject({ code: "unauthorized" });
  expect(() => admittedActor(headers)).toThrow("without a pass");
});
