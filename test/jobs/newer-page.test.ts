import fc from "fast-check";
import { expect, test } from "vitest";
import { findNewerPage } from "@/components/ui/newer-page";

/** Rows are numbers, newest first. A reply stops short at every multiple of `stretch`, as a search may. */
function listOf(count: number, { arriving = 0, stretch = Number.POSITIVE_INFINITY } = {}) {
  let newest = count;
  return async (cursor: string, limit: number) => {
    newest += arriving;
    const data: number[] = [];
    for (let row = cursor ? Number(cursor) - 1 : newest; row > 0 && data.length < limit; row--) {
      data.push(row);
      if (row % stretch === 0) break;
    }
    const last = data.at(-1) ?? 1;
    return { data, nextCursor: last > 1 ? String(last) : null };
  };
}

test("the newer page ends just above the shown one, whatever arrives meanwhile", async () => {
  const traffic = fc.record({ arriving: fc.nat(3), stretch: fc.integer({ min: 30, max: 2000 }) });
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 300 }),
      fc.integer({ min: 51, max: 900 }),
      traffic,
      async (top, above, options) => {
        const read = listOf(top + above, options);
        const { cursor, overlaps } = await findNewerPage(new Set([String(top)]), {
          read,
          keyOf: String,
          size: 50,
        });
        const { data } = await read(cursor, 50);
        expect(data).toContain(top + 1);
        expect(overlaps).toBe(data.includes(top));
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test("with less than a page above, it is the top, which overlaps", async () => {
  const paging = { read: listOf(107), keyOf: String, size: 50 };
  expect(await findNewerPage(new Set(["100"]), paging)).toEqual({ cursor: "", overlaps: true });
});

test("it gives up on a page that is very far down", async () => {
  const paging = { read: listOf(1_000_000), keyOf: String, size: 50 };
  await expect(findNewerPage(new Set(["1"]), paging)).rejects.toThrow("Too many rows");
});
