// Calls `git meta mcp` through the official TypeScript SDK, and prints what came back.
//
// Usage: client.mjs v1|legacy|auto CALLS, where CALLS is a JSON list of {name, arguments}.
// Once it has listed the tools, the SDK throws if a result does not fit its schema.

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";

type Call = { name: string; arguments: Record<string, unknown> };

interface Connection {
  listTools(): Promise<{ tools: unknown[] }>;
  callTool(call: Call): Promise<unknown>;
  close(): Promise<void>;
  getNegotiatedProtocolVersion?(): string | undefined;
}

async function connect(mode: string): Promise<Connection> {
  const identity = { name: "interop", version: "1" };
  const env = process.env as Record<string, string>;
  const server = { command: "git", args: ["meta", "mcp"], env };
  if (mode === "v1") {
    const client = new ClientV1(identity);
    await client.connect(new TransportV1(server));
    return client;
  }
  if (mode !== "legacy" && mode !== "auto") {
    throw new Error(`unknown mode ${mode}`);
  }
  const client = new Client(identity, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport(server));
  return client;
}

const [mode, calls] = process.argv.slice(2);
const client = await connect(mode);
try {
  const { tools } = await client.listTools();
  const results: unknown[] = [];
  for (const call of JSON.parse(calls) as Call[]) {
    results.push(await client.callTool(call));
  }
  const protocol = client.getNegotiatedProtocolVersion?.();
  console.log(JSON.stringify({ protocol, tools, results }));
} finally {
  await client.close();
}
