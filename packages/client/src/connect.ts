import { existsSync } from "node:fs";
import { RespoolError, systemCode } from "@respool/model/errors";
import type { RetireReply } from "./api/index.ts";
import { type Answer, askForDaemon } from "./ask-for-daemon.ts";
import { Client } from "./client.ts";
import { Connection } from "./connection.ts";
import { type DaemonInfo, defaultHome, isRunning, readDaemonInfo } from "./home.ts";
import type { LaunchOptions } from "./launch.ts";
import { nodeTransport } from "./node-transport.ts";
import { isOutdated, VERSION } from "./version.ts";

export interface ConnectOptions extends Partial<Omit<LaunchOptions, "foreground">> {
  /** Called if the daemon is older than this client, and cannot be replaced just now. */
  onOutdated?: (warning: string) => void;
}

/** How long to wait for another process's daemon to become ready, or for one to end. */
const PATIENCE = 60_000;

/** What this process got when it replaced a daemon. If that is outdated too, replacing it again would give the same. */
const started = new Set<string>();

/** The starts that this process has under way, by their options. */
const starting = new Map<string, Promise<DaemonInfo>>();

/** A client for a home's daemon, which is started if none runs. One that is outdated, and idle, is replaced first. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const home = options.home ?? defaultHome();
  const found = await ask(home);
  if (found && (!isOutdated(found.health) || !(await retire(found, options)))) return clientOf(found.info);
  const client = clientOf(await startOnce({ ...options, home }));
  if (found) started.add((await client.health()).version);
  return client;
}

export function clientOf(info: DaemonInfo): Client {
  return new Client({ ...info, transport: nodeTransport });
}

/** The daemon that serves this home, if one does. */
export async function findDaemon(home: string = defaultHome()): Promise<DaemonInfo | undefined> {
  return (await ask(home))?.info;
}

function ask(home: string): Promise<Answer | undefined> {
  return askForDaemon(home, nodeTransport, AbortSignal.timeout(PATIENCE)).catch(() => {
    const { pid, url } = readDaemonInfo(home) ?? {};
    const message = `The daemon, process ${pid}, does not answer at ${url}.`;
    throw new RespoolError("DAEMON_UNREACHABLE", message, "End that process, and run the command again.");
  });
}

/** Asks an outdated daemon to end, and says whether it has. If not, it still serves, since routes are only ever added. */
async function retire({ info, health }: Answer, { script, onOutdated }: ConnectOptions): Promise<boolean> {
  const { daemonScript, waitFor } = await import("./launch.ts");
  if ((started.has(health.version) && !health.stale) || !existsSync(script ?? daemonScript())) return false;
  let obstacle: string | null;
  try {
    const connection = new Connection({ ...info, transport: nodeTransport });
    ({ obstacle } = await connection.json<RetireReply>("POST", "/v1/retire", { body: { pid: info.pid } }));
  } catch (error) {
    // Another client may have asked first.
    obstacle = systemCode(error) === "DAEMON_UNREACHABLE" ? null : "it cannot be replaced by itself";
  }
  if (obstacle === null) return (await waitFor(() => !isRunning(info.pid) || undefined, PATIENCE)) ?? false;
  const age =
    health.version === VERSION ? "from before this was installed" : `version ${health.version}, and this is ${VERSION}`;
  onOutdated?.(`The daemon is ${age}. It stays for now, as ${obstacle}. \`respool stop\` ends it.`);
  return false;
}

/** Calls pile up behind a daemon that hangs, and each would spawn another the moment that it dies. */
function startOnce(options: LaunchOptions): Promise<DaemonInfo> {
  const key = JSON.stringify(options);
  const start = starting.get(key) ?? startDaemon(options).finally(() => starting.delete(key));
  starting.set(key, start);
  return start;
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
