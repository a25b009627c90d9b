import { expect, test } from "vitest";
import { getDelivery } from "@/lib/deliveries/detail";
import { requireSource } from "@/lib/sources/cache";
import { sourceView } from "@/lib/sources/views";
import { completed, send, sumeSource } from "../deliveries/support";
import { useDatabase } from "../support/database";

useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

test("each secret's last match is right when the old, the new and the old one match in quick succession", async () => {
  const slug = await sumeSource("old", "new");
  const times = [30, 20, 10].map((ms) => new Date(Date.now() - ms));
  for (const [index, secret] of ["old", "new", "old"].entries()) {
    await send(slug, secret, completed(`job-${index}`), { receivedAt: times[index] });
  }
  const newestSecretFirst = async () =>
    (await sourceView(await requireSource(slug))).secrets.map(({ lastMatchedAt }) => lastMatchedAt);
  await expect
    .poll(newestSecretFirst, { timeout: 20_000 })
    .toEqual([times[1].toISOString(), times[2].toISOString()]);
});

test("a mismatch says that the secret has never matched, until it has", async () => {
  const slug = await sumeSource("right");
  const { deliveryId } = await send(slug, "wrong", completed("job"));
  const message = async () => (await getDelivery(deliveryId)).diagnosis?.message;
  expect(await message()).toMatch(/^[^.]*never matched/);
  await send(slug, "right", completed("job"));
  await expect.poll(message, { timeout: 20_000 }).not.toContain("never matched");
});
