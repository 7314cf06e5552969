import { fork } from "node:child_process";
import { once } from "node:events";
import type { Scratch } from "../../../scripts/lib/scratch.ts";
import { TestHub } from "../../hub/servers/hub.ts";
import { PostgresServer } from "../../hub/servers/postgres.ts";
import { S3Server } from "../../hub/servers/seaweed.ts";
import { idOf } from "../sync/messages.ts";

/** A server that passes changes between the clients of each document. */
export interface Relay {
  /** Its own process, and then its database's. */
  pids: number[];
  /** Makes room for a document, and gives the WebSocket URL of its clients. */
  admit(document: string): Promise<string>;
  close(): Promise<unknown>;
}

export async function bareRelay(): Promise<Relay> {
  const child = fork(new URL("./bare-server.ts", import.meta.url));
  const [url] = await once(child, "message");
  return {
    pids: [child.pid ?? 0],
    admit: async () => url,
    close: () => Promise.all([once(child, "exit"), child.kill()]),
  };
}

export async function embeddedHub(scratch: Scratch): Promise<Relay> {
  return relayOf(await TestHub.create({ home: scratch.folder("hub") }));
}

export async function postgresHub(scratch: Scratch): Promise<Relay> {
  const [postgres, s3] = [await PostgresServer.create(), await S3Server.create()];
  const stores = { database: await postgres.database(), objects: s3.place() };
  const { pids, admit, close } = relayOf(await TestHub.create({ home: scratch.folder("hub"), ...stores }));
  return {
    pids: [...pids, postgres.pid],
    admit,
    close: () => close().then(() => Promise.all([postgres.close(), s3.close()])),
  };
}

function relayOf(hub: TestHub): Relay {
  return {
    pids: [hub.pid],
    async admit(document) {
      const at = `/v1/sessions/${idOf(document).slice(0, 20)}`;
      await hub.call(`PUT ${at}`, { document });
      return `${hub.url.replace("http", "ws")}/v1/sync?token=${(await hub.call(`POST ${at}/invites`)).json.token}`;
    },
    close: () => hub.stop(),
  };
}
