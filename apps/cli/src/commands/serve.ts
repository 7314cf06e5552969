import { lookup } from "node:dns/promises";
import { type DaemonInfo, defaultHome, findDaemon, RespoolError } from "@respool/client";
import { launchDaemon, waitFor } from "@respool/client/launch";
import { systemCode } from "@respool/model/errors";
import { Option } from "commander";
import { exitCodeOf, forwardSignals } from "../child-process.ts";
import type { Definition, Outcome } from "../command.ts";
import type { Invocation } from "../invocation.ts";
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
    new Option("--host <host>", "the address to listen on (default: the last one used, at first loopback)"),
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
    if (running) return alreadyRunning(cli, running, options);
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
      if (winner) return alreadyRunning(cli, winner, options);
      throw error;
    }
  },
};

async function alreadyRunning(
  cli: Invocation,
  { url, pid }: DaemonInfo,
  { host, port }: ServeOptions,
): Promise<Outcome> {
  // Its URL says how to reach it from here, which for 0.0.0.0 is not where it listens.
  const { host: bound } = await cli.withClient((client, { signal }) => client.health({ signal }));
  const address = new URL(url);
  const listening = unbracketed(address.hostname) === bound ? "" : `, listening on ${bound}`;
  const message = `The daemon already runs at ${url}${listening}, as process ${pid}.`;
  const sameHost = host === undefined || (await addressesOf(host)).includes(bound);
  const samePort = !port || port === Number(address.port || 80);
  if (sameHost && samePort) return { reply: { url, pid, started: false }, lines: [message] };
  throw new RespoolError("ALREADY_RUNNING", message, "To change its address, run `respool stop` first.");
}

async function addressesOf(host: string): Promise<string[]> {
  const found = await lookup(unbracketed(host), { all: true }).catch(() => []);
  return [host, ...found.map(({ address }) => address)];
}

function unbracketed(host: string): string {
  return host.replace(/^\[|\]$/g, "");
}
