import { Client, type ClientOptions, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export type Agent = Awaited<ReturnType<typeof connectAgent>>;

export async function connectAgent(origin: string, token: string, options?: ClientOptions) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", origin), { requestInit }));

  /** Gives the tool's reply, or throws its error. */
  async function ask(name: string, args: Record<string, unknown> = {}): Promise<any> {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const [{ text }] = content as { text: string }[];
    if (isError) throw new Error(text);
    return JSON.parse(text);
  }
  return { client, ask };
}
