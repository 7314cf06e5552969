import type { RecordBody, RecordReply } from "./api/index.ts";
import type { Client } from "./client.ts";
import { type CallOptions, Connection } from "./connection.ts";
import { findDaemon } from "./find-daemon.ts";
import { socketTransport } from "./socket-transport.ts";

/** `connect` for a process that makes one report and ends. While a daemon runs, it loads next to nothing. */
export async function connectBriefly(home: string): Promise<Pick<Client, "record">> {
  const info = await findDaemon(home);
  if (!info) return (await import("./connect.ts")).connect({ home });
  const connection = new Connection({ ...info, transport: socketTransport });
  const record = (body: RecordBody, options?: CallOptions): Promise<RecordReply> =>
    connection.json("POST", "/v1/recordings", { ...options, body });
  return { record };
}
