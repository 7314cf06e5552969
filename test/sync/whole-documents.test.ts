import * as Automerge from "@automerge/automerge";
import { generateAutomergeUrl, ImmutableString, parseAutomergeUrl } from "@automerge/automerge-repo";
import { hashOf } from "@respool/model";
import { expect, test } from "vitest";
import { chat, say } from "../support/chat.ts";
import { expectAgreement, guest, host, machine, meet, pair, soon } from "./machines.ts";
import { rawDaemon } from "./raw-peer.ts";
import { messageText, stockClient } from "./stock-client.ts";

const homes = [machine(), machine()] as const;

type Invite = Parameters<typeof stockClient>[0];

const idOf = (url: string) => url.slice("automerge:".length);
const saved = (text: string) => Automerge.save(Automerge.from({ format: 1, ops: [new ImmutableString(text)] }));

/** Names a new segment of which nobody holds anything. */
async function nameSegment(invite: Invite) {
  const url = generateAutomergeUrl();
  (await stockClient(invite)).root.change(({ segments }) => segments.push(url));
  return parseAutomergeUrl(url).documentId;
}

/** A raw daemon that lists a document as its own, once the host knows of it. */
async function holderOf(invite: Invite, documentId: string, known: Invite = invite) {
  const watcher = await rawDaemon(known, undefined, "watcher");
  await soon(() => JSON.stringify(watcher.frames)).toContain(documentId);
  const peer = await rawDaemon(invite);
  peer.send({ type: "respool.documents", documents: [[documentId, hashOf("heads")]] });
  const got = (type: string) => soon(() => peer.frames).toContainEqual(expect.objectContaining({ type, documentId }));
  return { ...peer, got };
}

test("a fetched segment is relayed, and goes on as any other", async () => {
  const [a, b] = await pair(homes);
  const documentId = await nameSegment(a.invite);
  const peer = await holderOf(a.invite, documentId);
  await peer.got("respool.fetch");
  peer.send({ type: "respool.saved", documentId, data: saved(messageText(a.head, "whole")) });
  await soon(() => chat(b.session)).toEqual(["whole"]);
  peer.socket.close();
  await say(a.session, "after");
  await meet(b);
  await expectAgreement(a, b);
  expect(await chat((await guest(homes[1], a.invite)).session)).toEqual(["whole", "after"]);
});

test("bytes that are no whole document change nothing, and the sync protocol takes over", async () => {
  const a = await host(homes[0]);
  const documentId = await nameSegment(a.invite);
  const peer = await holderOf(a.invite, documentId);
  await peer.got("respool.fetch");
  const data = Buffer.concat([saved(messageText(a.head, "torn")), Buffer.from("tail")]);
  peer.send({ type: "respool.saved", documentId, data });
  await peer.got("request");
  expect(await chat(a.session)).toEqual([]);
});

test("a read-only daemon cannot write by sending a document whole", async () => {
  const a = await host(homes[0]);
  const documentId = await nameSegment(a.invite);
  const peer = await holderOf(await a.session.share({ readOnly: true }), documentId, a.invite);
  await peer.got("request");
  peer.send({ type: "respool.saved", documentId, data: saved(messageText(a.head, "smuggled")) });
  peer.send({ type: "respool.fetch", documentId });
  await peer.got("respool.saved");
  expect(await chat(a.session)).toEqual([]);
});

test("a fetch reaches only the invite's own session", async () => {
  const [a, other] = [await host(homes[0]), await host(homes[0])];
  const peer = await rawDaemon(a.invite);
  for (const { invite } of [a, other]) peer.send({ type: "respool.fetch", documentId: idOf(invite.document) });
  const hasBytes = () => peer.frames.filter(({ type }) => type === "respool.saved").map(({ data }) => data.length > 0);
  await soon(hasBytes).toEqual([true, false]);
});
