import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { exitCodeOf, forwardSignals } from "../child-process.ts";
import type { Definition } from "../command.ts";
import { misuse } from "../usage.ts";

export const definition: Definition = {
  summary: "Serve MCP over stdio, so that an agent can work on its own session",
  description:
    "Gives an agent tools that are named after these commands, such as checkpoint, log, diff, rewind and compact. " +
    "The agent starts it, and it ends when its input closes.\n\n" +
    "Unless --session and --author say otherwise, each call acts as the recorded agent that makes it, or else on " +
    "the folder's most recently active session.",
  examples: [
    ["claude mcp add respool -- respool mcp", "add it to Claude Code"],
    ["respool -C ~/shop mcp", "for a client that starts its servers in another folder"],
  ],
  async run(cli) {
    if (cli.json) throw misuse("mcp", "`mcp` prints only its protocol, so it takes no --json.");
    if (cli.branch !== undefined) throw misuse("mcp", "`mcp` follows this checkout, so it takes no --branch.");
    if (cli.interactive) await cli.warn("Waiting for an MCP client on standard input. Ctrl-D ends it.");
    const named = Object.entries({ cwd: cli.cwd, session: cli.sessionId, author: cli.author });
    const flags = named.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
    // Built chunks lie flat in dist/.
    const script = fileURLToPath(new URL("./mcp.js", import.meta.url));
    const child = spawn(process.execPath, [script, ...flags], { stdio: "inherit", windowsHide: true });
    await once(child, "spawn");
    forwardSignals(child);
    return { exitCode: exitCodeOf(child) };
  },
};
