import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { defaultHome } from "@respool/client";
import { readyOf } from "@respool/client/launch";
import { Option } from "commander";
import { exitCodeOf, forwardSignals } from "../child-process.ts";
import type { Definition } from "../command.ts";
import { byteCount, wholeNumber } from "../option-values.ts";

interface HubOptions {
  host?: string;
  port?: number;
  database?: string;
  objects?: string;
  quota?: number;
}

export const definition: Definition<[], HubOptions> = {
  summary: "Run a relay for a team, which holds shared sessions while their machines are off",
  description:
    "Runs a hub until it is stopped. It holds the logs and objects of the sessions that `respool share --via` " +
    "publishes, has no checkouts, and runs no commands. Its log goes to standard error, as lines of JSON.\n\n" +
    "By default its store is in the home. With --database and --objects it keeps nothing of its own, so any number " +
    "of hubs can stand behind one load balancer.\n\n" +
    "RESPOOL_HUB_TOKEN is the secret that publishes sessions and makes invites. Without it, a hub on the embedded " +
    "store makes one, and says where it is.",
  options: [
    new Option("--host <host>", "the address to listen on (default: loopback)"),
    new Option("--port <port>", "the port, or 0 for a free one (default: 7430)").argParser(wholeNumber(0, 65_535)),
    new Option("--database <url>", "a PostgreSQL database, as postgres://…").env("RESPOOL_HUB_DATABASE"),
    new Option("--objects <url>", "an S3 bucket, as s3://bucket/prefix?endpoint=…").env("RESPOOL_HUB_OBJECTS"),
    new Option("--quota <size>", "the most that one session may take (default: 5GB)").argParser(byteCount),
  ],
  examples: [
    ["respool hub", "on this machine, with the embedded store"],
    ["respool hub --database postgres://db/hub --objects s3://hub", "one of several"],
  ],
  async run(_cli, _, { host, port, database, objects, quota }) {
    // Built chunks lie flat in dist/.
    const script = fileURLToPath(new URL("./hub.js", import.meta.url));
    const child = spawn(process.execPath, [script], { stdio: ["ignore", 2, 2, "ipc"], windowsHide: true });
    forwardSignals(child);
    const starting = readyOf<{ url: string; pid: number; tokenFile: string | null }>(child, (reason) => ({
      code: "HUB_UNAVAILABLE",
      message: `The hub ended before it was ready: ${reason}.`,
      hint: "See its log above.",
    }));
    child.send({
      home: defaultHome(),
      host,
      port,
      database: database || undefined,
      objects: objects || undefined,
      quota,
    });
    const reply = await starting;
    const { url, pid, tokenFile } = reply;
    return {
      reply,
      lines: [
        `The hub listens at ${url}, as process ${pid}.`,
        ...(tokenFile
          ? [`Its token is in ${tokenFile}. \`respool share --via\` reads it from RESPOOL_HUB_TOKEN.`]
          : []),
      ],
      exitCode: exitCodeOf(child),
    };
  },
};
