import { type DaemonInfo, defaultHome, findDaemon, RespoolError } from "@respool/client";
import { launchDaemon, waitFor } from "@respool/client/launch";
import { systemCode } from "@respool/model/errors";
import { Option } from "commander";
import { exitCodeOf, forwardSignals } from "../child-process.ts";
import type { Definition, Outcome } from "../command.ts";
import { wholeNumber } from "../option-values.ts";

/** Milliseconds to wait for a daemon that another command is starting. */
const PATIENCE = 10_000;

interface ServeOptions {
  host?: string;
  port?: number;
  detach?: boolean;
}

export const definition: Definition<[], ServeOptions> = {
  summary: "Run the daemon",
  description:
    "Runs the home's daemon until it is stopped. Other commands start one by themselves, so this is for choosing " +
    "its address, or for running it under a service manager. Its address and token are in daemon.json in the home.",
  options: [
    new Option("--host <host>", "the address to listen on (default: loopback)"),
    new Option("--port <port>", "the port, or 0 for a free one (default: the last one used)").argParser(
      wholeNumber(0, 65_535),
    ),
    new Option("--detach", "return once it is ready, and leave it in the background"),
  ],
  examples: [
    ["respool serve", "run in the foreground, until Ctrl-C"],
    ["respool serve --detach --port 7420", "run in the background, on a fixed port"],
  ],
  async run(cli, _, options) {
    const { host, port, detach } = options;
    const home = defaultHome();
    const running = await cli.cancellable(findDaemon(home));
    if (running) return alreadyRunning(running, options);
    try {
      const { info, child } = await cli.cancellable(launchDaemon({ home, host, port, foreground: !detach }));
      if (!detach) forwardSignals(child);
      return {
        reply: { url: info.url, pid: info.pid, started: true },
        lines: [`Serving ${home} at ${info.url}, as process ${info.pid}.`],
        exitCode: detach ? 0 : exitCodeOf(child),
      };
    } catch (error) {
      const lostRace = systemCode(error) === "ALREADY_RUNNING";
      const winner = lostRace && (await cli.cancellable(waitFor(() => findDaemon(home), PATIENCE)));
      if (winner) return alreadyRunning(winner, options);
      throw error;
    }
  },
};

function alreadyRunning({ url, pid }: DaemonInfo, { host, port }: ServeOptions): Outcome {
  const message = `The daemon already runs at ${url}, as process ${pid}.`;
  const address = new URL(url);
  const sameHost = host === undefined || plainHost(host) === plainHost(address.hostname);
  const samePort = !port || port === Number(address.port || 80);
  if (sameHost && samePort) return { reply: { url, pid, started: false }, lines: [message] };
  throw new RespoolError("ALREADY_RUNNING", message, "To change its address, run `respool stop` first.");
}

function plainHost(host: string): string {
  return host === "localhost" ? "127.0.0.1" : host.replace(/^\[|\]$/g, "");
}
