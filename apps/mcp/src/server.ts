import { readFileSync } from "node:fs";
import {
  CLIENT_INFO_META_KEY,
  McpServer,
  type StandardSchemaWithJSON,
  type ToolAnnotations,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { callTool } from "./call.ts";
import type { Settings } from "./caller.ts";
import type { Tool } from "./tool.ts";
import { TOOLS } from "./tools/index.ts";

const INSTRUCTIONS =
  "Respool records your conversation and this folder's files in one log, so that both can go back to any point. " +
  "Take a `checkpoint` before risky work, `diff` against it, and `rewind` to it if the work goes wrong. " +
  "Nothing is destroyed: `undo` takes back a rewind, merge, compact or drop. " +
  "A ref is an op id or its first characters, as `log` lists them, a checkpoint's label, a branch, `HEAD`, or " +
  "`<ref>~n` for n messages earlier. If you are being recorded, your own tool calls are messages too, so `HEAD` " +
  "moves between calls: prefer ids and labels.";

const envelope = z.object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) });

export function createServer(settings: Settings): McpServer {
  // Built chunks lie flat in dist/, next to the package's manifest.
  const manifest = readFileSync(new URL("../package.json", import.meta.url), "utf8");
  const { version } = JSON.parse(manifest) as { version: string };
  const server = new McpServer({ name: "respool", version }, { instructions: INSTRUCTIONS });
  for (const [name, tool] of Object.entries(TOOLS)) {
    const config = { description: tool.description, inputSchema: unchecked(tool), annotations: annotationsOf(tool) };
    server.registerTool(name, config, (input, { mcpReq }) => {
      // Newer clients give their name with each request, and older ones once, in `initialize`.
      const client =
        envelope.safeParse(mcpReq.envelope).data?.[CLIENT_INFO_META_KEY] ?? server.server.getClientVersion();
      return callTool(tool, input, { ...settings, clientName: client?.name ?? "", signal: mcpReq.signal });
    });
  }
  return server;
}

/** Lists the schema, and leaves the check to `callTool`, so that bad input has a code and a hint as any failure does. */
function unchecked({ input }: Tool): StandardSchemaWithJSON {
  const { version, vendor, jsonSchema } = input["~standard"];
  return { "~standard": { version, vendor, jsonSchema, validate: (value) => ({ value }) } };
}

function annotationsOf({ effect }: Tool): ToolAnnotations {
  return { readOnlyHint: effect === "reads", destructiveHint: effect === "replaces", openWorldHint: false };
}
