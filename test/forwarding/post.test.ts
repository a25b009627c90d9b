import type { IncomingMessage, ServerResponse } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { endpointOf } from "@/lib/forwarding/endpoint";
import { post } from "@/lib/forwarding/post";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { until } from "../support/waiting";

afterEach(() => void vi.useRealTimers());

async function poster(
  handle: (request: IncomingMessage, response: ServerResponse) => unknown,
  host = "127.0.0.1",
) {
  const server = await listenOnLoopback(async (request, response) => void handle(request, response));
  onTestFinished(() => server.close());
  return () => post(endpointOf(`http://${host}:${server.port}/`), {}, Buffer.from("{}"));
}

test("a request with no answer is cut off at 15 seconds", async () => {
  let request: IncomingMessage | undefined;
  const send = await poster((arrived) => {
    request = arrived;
  });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const ended = vi.fn();
  send().then(ended);
  await until(() => request);
  await vi.advanceTimersByTimeAsync(14_999);
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(ended.mock.calls).toMatchObject([
    [{ status: null, error: "No answer within 15 s", connected: true }],
  ]);
  await until(() => request!.socket.destroyed);
});

test("a 2xx counts even if its body never ends, and only the start is read", async () => {
  const send = await poster((_, response) => response.write("x".repeat(100_000)));
  expect(await send()).toMatchObject({ status: 200, error: null, reply: "x".repeat(1024) });
});

test("a connection that is dropped is a failure", async () => {
  const send = await poster((request) => request.socket.destroy());
  expect(await send()).toMatchObject({
    status: null,
    error: "The connection was closed before an answer came",
  });
});

test("a host name that resolves to a private address is reached", async () => {
  const send = await poster((_, response) => response.writeHead(204).end(), "localhost");
  expect(await send()).toMatchObject({ status: 204, error: null, reply: null });
});
