import { RespoolError, systemCode } from "@respool/model/errors";
import { askForDaemon } from "./ask-for-daemon.ts";
import { Client } from "./client.ts";
import { type DaemonInfo, defaultHome, isRunning, readDaemonInfo } from "./home.ts";
import type { LaunchOptions } from "./launch.ts";
import { nodeTransport } from "./node-transport.ts";

export type ConnectOptions = Partial<Omit<LaunchOptions, "foreground">>;

/** How long to wait for another process's daemon to become ready, or for one to end. */
const PATIENCE = 60_000;

/** A client for a home's daemon, which is started if none runs. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const home = options.home ?? defaultHome();
  return clientOf((await findDaemon(home)) ?? (await startDaemon({ ...options, home })));
}

export function clientOf(info: DaemonInfo): Client {
  return new Client({ ...info, transport: nodeTransport });
}

/** The daemon that serves this home, if one does. */
export function findDaemon(home: string = defaultHome()): Promise<DaemonInfo | undefined> {
  return askForDaemon(home, nodeTransport, AbortSignal.timeout(PATIENCE)).catch(() => {
    const { pid, url } = readDaemonInfo(home) ?? {};
    const message = `The daemon, process ${pid}, does not answer at ${url}.`;
    throw new RespoolError("DAEMON_UNREACHABLE", message, "End that process, and run the command again.");
  });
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
