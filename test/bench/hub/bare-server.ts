// An unmodified automerge-repo as a sync server, with its stock WebSocket adapter and no storage.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Repo } from "@automerge/automerge-repo";
import { WebSocketServerAdapter } from "@automerge/automerge-repo-network-websocket";
import { WebSocketServer } from "ws";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// As a server does, it offers no document that a client has not asked for.
new Repo({
  network: [new WebSocketServerAdapter(new WebSocketServer({ server }), 600_000)],
  sharePolicy: async () => false,
});
process.on("disconnect", () => process.exit());
process.send?.(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
