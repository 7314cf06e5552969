// One side of a bare pair: an unmodified automerge-repo with its stock WebSocket adapter, and no storage.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { type AutomergeUrl, Repo } from "@automerge/automerge-repo";
import { WebSocketClientAdapter, WebSocketServerAdapter } from "@automerge/automerge-repo-network-websocket";
import { WebSocketServer } from "ws";
import { BareLog } from "./bare-log.ts";
import { bareRoutes } from "./bare-routes.ts";

/** What the parent asks. Each order is answered once it is carried out. */
export type Order =
  { do: "disconnect" | "connect" } | { do: "push" | "pushSegment"; texts: string[] } | { do: "hold"; count: number };

/** The first message. A second process takes `url` and `document` as its arguments, and connects to this one. */
export interface Ready {
  url: string;
  document: string;
}

const [peerUrl, document] = process.argv.slice(2);
const server = createServer();
const repo = new Repo();
let dialer: WebSocketClientAdapter | undefined;

function connect(): void {
  if (peerUrl) dialer = new WebSocketClientAdapter(peerUrl.replace("http", "ws"));
  repo.networkSubsystem.addNetworkAdapter(dialer ?? listener(server));
}

function listener(server: Server): WebSocketServerAdapter {
  return new WebSocketServerAdapter(new WebSocketServer({ server }));
}

async function carryOut(order: Order): Promise<void> {
  switch (order.do) {
    case "connect":
      return connect();
    case "disconnect":
      return dialer && repo.networkSubsystem.removeNetworkAdapter(dialer);
    case "push":
    case "pushSegment":
      return log[order.do](order.texts);
    case "hold":
      return log.holds(order.count);
  }
}

process.on("disconnect", () => process.exit());
connect();
const log = await BareLog.open(repo, document as AutomergeUrl | undefined);
await once(server.on("request", bareRoutes(log)).listen(0, "127.0.0.1"), "listening");
process.on("message", (order: Order) => void carryOut(order).then(() => process.send?.("done")));
const ready: Ready = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, document: log.root.url };
process.send?.(ready);
