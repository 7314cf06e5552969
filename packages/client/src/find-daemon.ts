import { RespoolError, systemCode } from "@respool/model/errors";
import { type DaemonInfo, defaultHome, readDaemonInfo } from "./home.ts";
import { socketTransport } from "./socket-transport.ts";

/** How long to wait for another process's daemon to become ready, or for one to end. */
export const PATIENCE = 60_000;

/** The daemon that serves this home, if one does. */
export async function findDaemon(home: string = defaultHome()): Promise<DaemonInfo | undefined> {
  const info = readDaemonInfo(home);
  if (!info) return undefined;
  // The file may be stale, or copied with the home from one whose daemon still runs: ask before sending the token.
  const query = `?home=${encodeURIComponent(home)}`;
  const signal = AbortSignal.timeout(PATIENCE);
  try {
    const { status, body } = await socketTransport({
      method: "GET",
      url: `${info.url}/health${query}`,
      headers: {},
      signal,
    });
    let text = "";
    for await (const chunk of body) text += chunk;
    return status === 200 && text.includes(`"pid":${info.pid}`) ? info : undefined;
  } catch (error) {
    if (systemCode(error) !== "ABORT_ERR") return undefined;
    const message = `The daemon, process ${info.pid}, does not answer at ${info.url}.`;
    throw new RespoolError("DAEMON_UNREACHABLE", message, "End that process, and run the command again.");
  }
}
