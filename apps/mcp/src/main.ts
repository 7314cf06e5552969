import { parseArgs } from "node:util";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.ts";

/** Milliseconds that work which cannot be cancelled, such as a daemon's start, may outlast the client. */
const LINGER = 1000;

const { values } = parseArgs({
  options: { cwd: { type: "string" }, session: { type: "string" }, author: { type: "string" } },
});
const settings = { ...values, cwd: values.cwd ?? process.cwd() };

serveStdio(() => createServer(settings), { onerror: ({ message }) => console.error(`respool mcp: ${message}`) });
process.stdin.once("end", () => setTimeout(() => process.exit(), LINGER).unref());
