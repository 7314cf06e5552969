import { on, once } from "node:events";
import * as Automerge from "@automerge/automerge";
import { cbor, generateAutomergeUrl } from "@automerge/automerge-repo";
import { WebSocket } from "ws";
import { idOf, messageTexts, opText } from "../sync/messages.ts";
import type { Relay } from "./relays.ts";

const AT_ONCE = 4;

/** Sends a relay sessions whose clients then leave. */
export async function storeSessions(relay: Relay, sessions: number, ops: number): Promise<void> {
  const texts = messageTexts("past", ops).map((text) =>
    opText({ parents: [idOf(text)], author: "past", time: 0 }, text),
  );
  const document = Automerge.from({ format: 1, ops: texts.map((text) => new Automerge.ImmutableString(text)) });
  let left = sessions;
  const work = async (): Promise<void> => {
    while (left-- > 0) await upload(relay, Automerge.clone(document));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/** Resolves once the relay has said that it has the whole document. */
async function upload(relay: Relay, original: Automerge.Doc<unknown>): Promise<void> {
  const url = generateAutomergeUrl();
  const [senderId, documentId] = [idOf(url), url.slice("automerge:".length)];
  const socket = new WebSocket(await relay.admit(url));
  await once(socket, "open");
  socket.send(cbor.encode({ type: "join", senderId, peerMetadata: {}, supportedProtocolVersions: ["1"] }));
  let [document, state] = [original, Automerge.initSyncState()];
  for await (const [bytes] of on(socket, "message")) {
    const frame = cbor.decode<{ senderId: string; data?: Uint8Array }>(bytes);
    if (frame.data) [document, state] = Automerge.receiveSyncMessage(document, state, frame.data);
    if (`${state.theirHeads}` === `${Automerge.getHeads(document)}`) break;
    const [next, data] = Automerge.generateSyncMessage(document, state);
    state = next;
    if (data) socket.send(cbor.encode({ type: "sync", senderId, targetId: frame.senderId, documentId, data }));
  }
  Automerge.free(document);
  socket.close();
  await once(socket, "close");
}
