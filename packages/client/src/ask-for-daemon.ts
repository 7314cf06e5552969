import type { HealthReply } from "./api/index.ts";
import { type DaemonInfo, readDaemonInfo } from "./home.ts";
import { readText, type Transport } from "./transport.ts";

export interface Answer {
  info: DaemonInfo;
  health: HealthReply;
}

/** The daemon that serves this home, if one answers. It rejects only if `signal` aborts. */
export async function askForDaemon(
  home: string,
  transport: Transport,
  signal?: AbortSignal,
): Promise<Answer | undefined> {
  const info = readDaemonInfo(home);
  if (!info) return undefined;
  // The file may be stale, or copied with the home from one whose daemon still runs: ask before sending the token.
  const url = `${info.url}/health?home=${encodeURIComponent(home)}`;
  try {
    const { status, body } = await transport({ method: "GET", url, headers: {}, signal });
    const health = status === 200 ? (JSON.parse(await readText(body)) as HealthReply) : undefined;
    return health?.pid === info.pid ? { info, health } : undefined;
  } catch (error) {
    if (signal?.aborted) throw error;
    return undefined;
  }
}
