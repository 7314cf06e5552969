import { fork } from "node:child_process";
import { once } from "node:events";
import { clientOf } from "../../../packages/client/src/connect.ts";
import type { Order, Ready } from "./bare-process.ts";
import type { Pair, Side } from "./pair.ts";

export const BARE_NOTE =
  "The automerge-repo pair is two processes with the stock WebSocket adapters and no storage. It neither checks nor " +
  "folds ops. A daemon does both, and syncs each op to disk before it answers or passes it on.";

export interface BareProcess {
  ready: Ready;
  side: Side;
  /** One order at a time. */
  order(order: Order): Promise<unknown>;
  close(): Promise<unknown>;
}

/** A bare automerge-repo server and client, connected, which share one document. */
export async function barePair(): Promise<Pair & { server: BareProcess; client: BareProcess }> {
  const server = await start([]);
  const client = await start([server.ready.url, server.ready.document]);
  const close = async (): Promise<void> => {
    await client.close();
    await server.close();
  };
  return { name: "automerge-repo", sides: [server.side, client.side], server, client, close };
}

async function start(args: string[]): Promise<BareProcess> {
  const child = fork(new URL("./bare-process.ts", import.meta.url), args);
  const ended = once(child, "exit");
  const answer = async (): Promise<unknown> => {
    const [message] = await Promise.race([once(child, "message"), ended.then(() => [])]);
    if (message === undefined) throw new Error("A process of the automerge-repo pair has ended.");
    return message;
  };
  const ready = (await answer()) as Ready;
  return {
    ready,
    side: clientOf({ url: ready.url, token: "", pid: child.pid ?? 0 }).session("bare"),
    order(order) {
      child.send(order);
      return answer();
    },
    close() {
      child.kill();
      return ended;
    },
  };
}
