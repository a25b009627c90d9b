import { expect, test } from "vitest";
import { authorize } from "@/lib/auth/authorize";
import { issuePass } from "@/lib/auth/passes";

test("a pass only reads, only within its member's role, and only until it ends", async () => {
  const viewer = { name: "viewer@example.test", memberId: "1", scopes: ["read"] };
  const life = new AbortController();
  const headers = issuePass(viewer, life.signal);
  const ask = (method, scope, sent = headers) =>
    authorize(new Request("http://127.0.0.1/api/v1/jobs", { method, headers: sent }), scope);

  expect(await ask("GET", "read")).toEqual(viewer);
  await expect(ask("GET", "admin")).rejects.toMatchObject({ code: "forbidden" });
  await expect(ask("POST", "read")).rejects.toMatchObject({ code: "unauthorized" });
  await expect(ask("GET", "read", { "x-landfall-pass": "" })).rejects.toMatchObject({ code: "unauthorized" });
  life.abort();
  await expect(ask("GET", "read")).rejects.toMatchObject({ code: "unauthorized" });
});
