import { expect, onTestFinished, test } from "vitest";
import { providers } from "@/lib/providers/registry";
import { listenOnLoopback } from "@/lib/simulators/loopback";

const list = providers.replicate.api!.list!;
const prediction = { id: "p1", status: "succeeded", created_at: "2027-01-02T08:00:00Z" };

async function serverAnswering(reply: unknown) {
  const paths: unknown[] = [];
  const server = await listenOnLoopback((request, response) => {
    paths.push(request.url);
    response.end(JSON.stringify(reply));
  });
  onTestFinished(() => server.close());
  return { paths, connection: { apiUrl: server.url, apiKey: "r8_key", settings: {} } };
}

test("a link to the next page cannot lead the key to another origin or path", async () => {
  const other = await serverAnswering({});
  const next = `${other.connection.apiUrl}/elsewhere?cursor=cD0y%3D`;
  const { paths, connection } = await serverAnswering({ results: [prediction], next });
  const { nextCursor } = await list.page(connection, null);
  await expect(list.page(connection, nextCursor)).rejects.toThrow("does not advance");
  expect(paths).toEqual(["/v1/predictions", "/v1/predictions?cursor=cD0y%3D"]);
  expect(other.paths).toEqual([]);
});

test("only a prediction made on the website is known to want none", async () => {
  const fields = [{}, { webhook: "https://a.test/" }, { webhook: 7 }, { webhook: null }, { source: "web" }];
  const results = [...fields.map((each) => ({ ...prediction, ...each })), "odd"];
  const { jobs } = await list.page((await serverAnswering({ results })).connection, null);
  expect(jobs.map((job) => job.mayWantWebhook)).toEqual([true, true, true, true, false]);
});

test.each([{}, { results: [{ id: "p1" }] }, { results: [prediction], next: true }])(
  "%j does not pass for the end of the list",
  async (reply) => {
    const { connection } = await serverAnswering(reply);
    await expect(list.page(connection, null)).rejects.toMatchObject({ failure: "malformed" });
  },
);
