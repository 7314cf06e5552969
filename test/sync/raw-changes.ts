import { once } from "node:events";
import * as Automerge from "@automerge/automerge";
import { hashOf } from "@respool/model";
import { syncMessage } from "../input/crafted.ts";
import type { rawDaemon } from "./raw-peer.ts";
import { type LogDocument, messageText, stockClient } from "./stock-client.ts";

export type Invite = { sync: string; document: string };

export const idOf = ({ document }: Invite) => document.replace("automerge:", "");

/** Sends changes as a daemon would, and resolves once they have been handled. */
export async function send(peer: Awaited<ReturnType<typeof rawDaemon>>, invite: Invite, ...changes: Uint8Array[]) {
  const handled = () => peer.frames.filter(({ type }) => type === "doc-unavailable").length;
  const before = handled();
  peer.send({ type: "sync", documentId: idOf(invite), data: syncMessage(changes) });
  peer.send({ type: "request", documentId: "1".repeat(20), data: Buffer.of(0) });
  while (handled() === before) {
    if (typeof (await Promise.race([once(peer.socket, "message"), peer.closed])) === "number")
      throw new Error("It was cut off.");
  }
}

/** A change for each message, each after the one before, which nobody has been sent. */
export async function unsentChanges(invite: Invite, head: string, ...messages: string[]) {
  let document = Automerge.load<LogDocument>(Automerge.save((await stockClient(invite)).root.doc()));
  let parent = head;
  return messages.map((message) => {
    const text = messageText(parent, message);
    parent = hashOf(text);
    document = Automerge.change(document, ({ ops }) => void ops.push(new Automerge.ImmutableString(text)));
    return Automerge.getLastLocalChange(document) ?? new Uint8Array();
  });
}
