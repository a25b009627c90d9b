import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "@/lib/runtime/listener";

test("a sender that stalls in its headers or in its body is cut off", async () => {
  const { server, port, serve, close } = await listen("127.0.0.1", 0, "PORT");
  onTestFinished(close);
  serve((request) => request.resume());
  expect(server).toMatchObject({ headersTimeout: 10_000, requestTimeout: 60_000 });
  Object.assign(server, { headersTimeout: 100, requestTimeout: 600 });

  const headers = "POST /api/webhooks/sume HTTP/1.1\r\nHost: landfall\r\nContent-Length: 100\r\n";
  const startedAt = Date.now();
  const replies = await Promise.all(
    [headers, `${headers}\r\n{"half":`].map((part) => {
      const socket = connect(port, "127.0.0.1");
      socket.write(part);
      return text(socket);
    }),
  );
  for (const reply of replies) expect(reply).toMatch(/^HTTP\/1.1 408 /);
  // Node's own default is to look for such senders only every 30 s.
  expect(Date.now() - startedAt).toBeLessThan(25_000);
});

const get = (path: string, connection = "keep-alive") =>
  `GET ${path} HTTP/1.1\r\nHost: landfall\r\nConnection: ${connection}\r\n\r\n`;

/** A server that answers `/held` only when the test does, and a connection to it that sends all at once. */
async function sendTogether(requests: string[]) {
  const { server, port, serve, close } = await listen("127.0.0.1", 0, "PORT");
  onTestFinished(close);
  const begun: ServerResponse[] = [];
  serve(({ url }, response) => {
    begun.push(response);
    if (url !== "/held") response.end(url);
  });
  let arrived = 0;
  server.on("request", () => arrived++);
  const socket = connect(port, "127.0.0.1");
  socket.write(requests.join(""));
  await expect.poll(() => arrived).toBe(requests.length);
  return { begun, socket };
}

test("a hang-up leaves no pipelined request begun and never closed", async () => {
  const { begun, socket } = await sendTogether([get("/held"), get("/held"), get("/held")]);
  socket.destroy();
  await once(begun[0], "close");
  expect(begun).toHaveLength(1);
});

test("pipelined requests are answered in order, and those past 100 are refused", async () => {
  const paths = Array.from({ length: 100 }, (_, index) => `/${index}`);
  const { begun, socket } = await sendTogether([
    get("/held"),
    ...paths.map((path) => get(path)),
    get("/one-more", "close"),
  ]);
  begun[0].end("/held");
  const replies = (await text(socket)).split("HTTP/1.1 ").slice(1);
  expect(replies.pop()).toMatch(/^503 .*retry-after: 5.*100 requests already wait/s);
  expect(replies.map((reply) => reply.split("\r\n\r\n")[1])).toEqual(["/held", ...paths]);
});
