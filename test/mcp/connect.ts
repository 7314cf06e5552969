import { Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect } from "vitest";
import { CLI, type TestHome } from "../support/home.ts";

export type Mcp = Awaited<ReturnType<typeof connectMcp>>;

/** The real client, under this name, connected to `respool mcp` in a folder. */
export async function connectMcp(
  home: TestHome,
  cwd: string,
  name: string,
  flags: string[] = [],
  options?: ClientOptions,
) {
  const client = new Client({ name, version: "1" }, options);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, ...flags, "mcp"], cwd, env: home.env }),
  );

  const send = async (tool: string, input: Record<string, unknown>, isError: boolean) => {
    const result = await client.callTool({ name: tool, arguments: input });
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    expect(result.isError ?? false, text).toBe(isError);
    return { said: text, ...JSON.parse(JSON.stringify(result.structuredContent)) };
  };
  return {
    client,
    /** The structured content of a call that must succeed, with its text as `said`. */
    call: (tool: string, input = {}) => send(tool, input, false),
    /** The error of a call that must fail. */
    async refusal(tool: string, input = {}) {
      const { said, error } = await send(tool, input, true);
      expect(said).toBe(`${error.code}: ${error.message}\nHint: ${error.hint}`);
      return error;
    },
  };
}
