import fc from "fast-check";
import { expect, test } from "vitest";
import { inProviderOrder } from "@/components/job/provider-order";

const stated = fc.record({
  dedupeKey: fc.constantFrom(null, "a", "b"),
  occurredAt: fc.constantFrom(null, "2027-01-02T08:00:00.000Z", "2027-01-02T09:00:00.000Z"),
});
const timelines = fc
  .array(fc.option(stated, { nil: undefined }))
  .map((list) => list.map((stated, arrival) => ({ stated, arrival })));

test("an event's deliveries follow the provider's time and then arrival, and nothing else moves", () => {
  fc.assert(
    fc.property(timelines, (entries) => {
      const ordered = inProviderOrder(entries);
      const eventOf = ({ stated }: (typeof entries)[number]) =>
        (stated?.occurredAt && stated.dedupeKey) ?? null;
      expect(ordered.map(eventOf)).toEqual(entries.map(eventOf));
      for (const event of [null, "a", "b"]) {
        const before = entries.filter((entry) => eventOf(entry) === event);
        if (event)
          before.sort((x, y) => Date.parse(x.stated!.occurredAt!) - Date.parse(y.stated!.occurredAt!));
        expect(ordered.filter((entry) => eventOf(entry) === event)).toEqual(before);
      }
    }),
    { seed: 20270103 },
  );
});
