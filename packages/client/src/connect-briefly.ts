import type { RecordBody, RecordReply } from "./api/index.ts";
import { askForDaemon } from "./ask-for-daemon.ts";
import type { Client } from "./client.ts";
import { type CallOptions, Connection } from "./connection.ts";
import { socketTransport } from "./socket-transport.ts";
import { isOutdated } from "./version.ts";

/**
 * A way to a running daemon that loads next to nothing, for a process that bounds its own wait and ends after one report.
 * It leaves one that is outdated to `connect`.
 */
export async function connectBriefly(home: string): Promise<Pick<Client, "record"> | undefined> {
  const found = await askForDaemon(home, socketTransport);
  if (!found || isOutdated(found.health)) return undefined;
  const connection = new Connection({ ...found.info, transport: socketTransport });
  const record = (body: RecordBody, options?: CallOptions): Promise<RecordReply> =>
    connection.json("POST", "/v1/recordings", { ...options, body });
  return { record };
}
