import { once } from "node:events";
import { cbor } from "@automerge/automerge-repo";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";

export interface RawFrame {
  type: string;
  id: number;
  hashes: string[];
  data: Uint8Array;
}

/** A WebSocket to a daemon that sends whatever a test likes, and keeps the frames that it gets. */
export async function rawPeer({ sync }: { sync: string }) {
  const socket = new WebSocket(sync).on("error", () => {});
  onTestFinished(() => socket.terminate());
  const frames: RawFrame[] = [];
  socket.on("message", (data) => frames.push(cbor.decode(data as Buffer)));
  const closed = new Promise<number>((resolve) => socket.on("close", resolve));
  await once(socket, "open");
  const send = (frame: object) => socket.send(cbor.encode({ senderId: "raw", ...frame }));
  return {
    socket,
    frames,
    closed,
    send,
    greet: (peerMetadata = {}) => send({ type: "join", peerMetadata, supportedProtocolVersions: ["1"] }),
  };
}

/** A raw peer that has introduced itself as a daemon. `wanted` gives its reply to a request for objects, if any. */
export async function rawDaemon(invite: { sync: string }, wanted?: (hashes: string[]) => object[], id = "raw") {
  const peer = await rawPeer(invite);
  peer.socket.on("message", () => {
    const frame = peer.frames.at(-1);
    if (frame?.type === "respool.want" && wanted)
      peer.send({ type: "respool.objects", id: frame.id, objects: wanted(frame.hashes) });
  });
  peer.greet({ respool: { id, name: "eve@elsewhere", version: 1 } });
  peer.send({ type: "respool.documents", documents: [] });
  return peer;
}
