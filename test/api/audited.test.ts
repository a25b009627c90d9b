import { expect, test } from "vitest";

const routes = import.meta.glob<Record<string, any>>("/app/api/v1/**/route.ts", { eager: true });

test("every operation but a GET is named in the audit trail", () => {
  const changes = Object.entries(routes).flatMap(([file, methods]) =>
    Object.entries(methods).flatMap(([method, { spec }]) =>
      method === "GET" ? [] : { file, method, audit: spec.audit },
    ),
  );
  expect(changes.length).toBeGreaterThan(20);
  expect(changes.filter(({ audit }) => !/^[a-z_]+\.[a-z_]+$/.test(audit ?? ""))).toEqual([]);
});
