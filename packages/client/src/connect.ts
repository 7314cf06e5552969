import { RespoolError, systemCode } from "@respool/model/errors";
import { Client } from "./client.ts";
import { findDaemon, PATIENCE } from "./find-daemon.ts";
import { type DaemonInfo, defaultHome, isRunning } from "./home.ts";
import type { LaunchOptions } from "./launch.ts";
import { nodeTransport } from "./node-transport.ts";

export type ConnectOptions = Partial<Omit<LaunchOptions, "foreground">>;

/** A client for a home's daemon, which is started if none runs. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const home = options.home ?? defaultHome();
  return clientOf((await findDaemon(home)) ?? (await startDaemon({ ...options, home })));
}

export function clientOf(info: DaemonInfo): Client {
  return new Client({ ...info, transport: nodeTransport });
}

/** Starts a daemon. When several processes race to, one wins and the others wait for it. */
async function startDaemon(options: LaunchOptions): Promise<DaemonInfo> {
  const { launchDaemon, waitFor } = await import("./launch.ts");
  for (const deadline = performance.now() + PATIENCE; ; ) {
    try {
      return (await launchDaemon(options)).info;
    } catch (error) {
      if (systemCode(error) !== "ALREADY_RUNNING" || performance.now() > deadline) throw error;
      // The holder of the lock may be starting, or ending; in the second case the next round takes its place.
      const info = await waitFor(() => findDaemon(options.home), 1000);
      if (info) return info;
    }
  }
}

/** Stops a home's daemon, and returns once it has ended. Gives its process id, or `undefined` if none ran. */
export async function stopDaemon(home: string = defaultHome()): Promise<number | undefined> {
  const info = await findDaemon(home);
  if (!info) return undefined;
  const { waitFor } = await import("./launch.ts");
  await clientOf(info).stop();
  if (await waitFor(() => !isRunning(info.pid) || undefined, PATIENCE)) return info.pid;
  const message = `The daemon, process ${info.pid}, was asked to stop and has not ended.`;
  throw new RespoolError("DAEMON_UNREACHABLE", message, "End that process yourself; nothing acknowledged is lost.");
}
