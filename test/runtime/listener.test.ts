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
