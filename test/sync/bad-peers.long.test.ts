import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { ImmutableString } from "@automerge/automerge-repo";
import { hashOf } from "@respool/model";
import { MAX_FRAME } from "@respool/sync";
import { expect, test } from "vitest";
import { chat, paths, say, skipped } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { filesIn, guest, host, machine, meet, opIds, pair, reports, soon } from "./machines.ts";
import { rawDaemon, rawPeer } from "./raw-peer.ts";
import { fileText, type LogDocument, messageText, opText, stockClient } from "./stock-client.ts";

const homes = [machine(), machine()] as const;

type Pair = Awaited<ReturnType<typeof pair>>;

/** Expects messages and files still to flow both ways, with the conversation as it was before them. */
async function expectUnharmed([a, b]: Pair, before: string[] = []) {
  write(a.dir, { "from-a": "a" });
  await say(a.session, "a goes on");
  await a.session.sync();
  write(b.dir, { "from-b": "b" });
  await say(b.session, "b goes on");
  await meet(b, a);
  expect(await chat(a.session)).toEqual([...before, "a goes on", "b goes on"]);
  expect([read(b.dir, "from-a"), read(a.dir, "from-b")]).toEqual(["a", "b"]);
}

const raw = (content: string) => ({ encoding: 0, size: content.length, data: Buffer.from(content) });

test.each<[string, (document: LogDocument) => unknown]>([
  ["deletes entries", ({ ops }) => ops.splice(0, 2)],
  ["overwrites an entry", ({ ops }) => ops.splice(1, 1, new ImmutableString("other"))],
  ["replaces the lists", (document) => Object.assign(document, { ops: [], segments: [] })],
  ["puts other things in the lists' place", (document) => Object.assign(document, { ops: 5, segments: "text" })],
  [
    "deletes every key",
    (document) => ["ops", "segments", "format"].map((key) => Reflect.deleteProperty(document, key)),
  ],
])("a peer that %s changes nothing, even for a later guest, and is reported", async (_, damage) => {
  const a = await host(homes[0], { f: "x" });
  await say(a.session, "kept");
  const stock = await stockClient(a.invite);
  await soon(() => stock.texts()).toHaveLength(2);
  stock.root.change(damage);
  await soon(() => reports(a.session)).toContain("deleted or overwrote");
  await expectUnharmed([a, await guest(homes[1], a.invite)], ["kept"]);
});

test("an entry that is added and deleted in one sync is still in the log", async () => {
  const [a, b] = await pair(homes);
  const stock = await stockClient(a.invite);
  stock.push(messageText(a.head, "brief"));
  stock.root.change(({ ops }) => ops.pop());
  await soon(() => chat(b.session)).toEqual(["brief"]);
});

test("garbage frames close only their own connection, and are reported", async () => {
  const [a, b] = await pair(homes);
  const documentId = a.invite.document.slice("automerge:".length);
  type Peer = Awaited<ReturnType<typeof rawPeer>>;
  const greeted = (frame: object) => (peer: Peer) => [peer.greet(), peer.send(frame)];
  const cases: [string, (peer: Peer) => unknown][] = [
    ["malformed frame", ({ socket }) => socket.send(Buffer.from([1]))],
    ["not CBOR", ({ socket }) => socket.send(Buffer.alloc(0))],
    ["not CBOR", ({ socket }) => socket.send("some text")],
    ["senderId", ({ send }) => send({ type: "join", senderId: undefined })],
    ["before the handshake", ({ send }) => send({ type: "sync", documentId, data: Buffer.from([1]) })],
    ["another version", ({ send }) => send({ type: "join", supportedProtocolVersions: ["9"] })],
    ["Automerge refuses", greeted({ type: "sync", documentId, data: Buffer.from([0x42, 9, 9, 9]) })],
    ["Automerge refuses", greeted({ type: "sync", documentId, data: Buffer.alloc(0) })],
    ["documentId", greeted({ type: "request", documentId: "../x", data: Buffer.from([1]) })],
  ];
  for (const [reason, send] of cases) {
    const peer = await rawPeer(a.invite);
    send(peer);
    expect(await peer.closed).toBe(1008);
    expect((await a.session.status()).reports[0]?.message).toContain(reason);
  }
  await expectUnharmed([a, b]);
});

test("an oversize frame closes only its own connection, and is reported", async () => {
  const [a, b] = await pair(homes);
  const peer = await rawPeer(a.invite);
  peer.socket.send(Buffer.alloc(MAX_FRAME + 1));
  await peer.closed;
  await soon(() => reports(a.session)).toContain("Max payload");
  await expectUnharmed([a, b]);
});

test("a connection that is reset during its handshake stops nothing", async () => {
  const [a, b] = await pair(homes);
  const { port, pathname, search } = new URL(a.invite.sync);
  const headers = "Host: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13";
  for (const target of [pathname + search, `${pathname}?token=wrong`, "/health", "/nowhere"]) {
    for (let count = 0; count < 10; count++) {
      const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
      const request = `GET ${target} HTTP/1.1\r\n${headers}\r\nSec-WebSocket-Key: ${"A".repeat(22)}==\r\n\r\n`;
      socket.write(request, () => socket.resetAndDestroy());
      await once(socket, "close");
    }
  }
  await expectUnharmed([a, b]);
});

test("invalid ops have no effect on any replica, and are reported", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  const stock = await stockClient(a.invite);
  const stale = { path: "f", before: null, after: { type: "folder" } };
  const cases: [string, string][] = [
    ["not JSON", "{"],
    ["not an op", "[]"],
    ["has no parent", JSON.stringify({ ...JSON.parse(stock.texts()[0] ?? ""), author: "eve" })],
    ["body is malformed", opText(a.head, "message.appended", { role: "king" })],
    ["misstates", opText(a.head, "file.patched", { changes: [stale] })],
    ["had not seen", opText(a.head, "later.kind", { removed: [{ message: a.head }] })],
  ];
  for (const [reason, text] of cases) {
    stock.push(text);
    await soon(() => reports(b.session)).toContain(reason);
    expect(await reports(a.session)).toContain(reason);
  }
  stock.root.change(({ ops }) => (ops as unknown[]).push(7, null, { a: [true] }, new Uint8Array(3)));
  expect(await a.session.status()).toMatchObject({ head: a.head, changed: [] });
  await expectUnharmed([a, b]);
  expect(await opIds(b.session)).toEqual(await opIds(a.session));
});

test("unsafe paths are never written, and are reported", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  const [stock, outside, before] = [await stockClient(a.invite), a.home.folder(), filesIn(a.dir)];
  for (const path of ["../escaped", join(outside, "escaped"), ".git/hooks/pre-commit", "d/.GIT/config", "a//b"]) {
    const op = stock.push(fileText(a.head, path, "x"));
    await soon(() => reports(b.session)).toMatch(new RegExp(`${op} is invalid.*unsafe path`));
  }
  expect(filesIn(a.dir)).toEqual(before);

  const link = { path: "link", before: null, after: { type: "symlink", target: outside } };
  const linked = stock.push(opText(a.head, "file.patched", { changes: [link] }));
  const through = stock.push(fileText(linked, "link/escaped", "x"));
  await soon(() => reports(b.session)).toContain(`${through} is invalid`);
  await expectUnharmed([a, b]);
  expect(readdirSync(outside)).toEqual([]);
  for (const { dir } of [a, b]) expect([join(dir, "../escaped"), join(dir, ".git")].filter(existsSync)).toEqual([]);
});

test("a name that is too long for the disk is skipped, and the rest still flows", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  const long = "n".repeat(300);
  (await stockClient(a.invite)).push(fileText(a.head, long, "x"));
  await soon(() => skipped(b.session)).toEqual([long]);
  await expectUnharmed([a, b]);
  expect(await paths(a.session)).toContain(long);
});

test.each([
  ["wrong bytes", () => raw("wrong")],
  ["bytes that do not decompress", () => ({ ...raw("wrong"), encoding: 1 })],
  ["chunks that make up other content", () => ({ encoding: 2, size: 5, data: Buffer.alloc(0) })],
])("a peer that sends %s for a hash is cut off and reported, and the right bytes still land", async (_, object) => {
  const [a, b] = await pair(homes);
  const liar = await rawDaemon(a.invite, (hashes) => hashes.map(object));
  (await stockClient(a.invite)).push(fileText(a.head, "new", "right"));
  await liar.closed;
  expect(await reports(a.session)).toContain(`does not match the hash ${hashOf("right")}`);
  expect(await paths(a.session)).toEqual([]);

  await rawDaemon(a.invite, (hashes) => hashes.map(() => raw("right")));
  await soon(() => filesIn(b.dir)).toEqual({ new: "644 right" });
});

test("a peer that never answers a request for objects holds up nobody else's files", async () => {
  const [a, b] = await pair(homes);
  const mute = await rawDaemon(await a.session.share({ readOnly: true }));
  (await stockClient(a.invite)).push(fileText(a.head, "never", "nobody has this"));
  await soon(() => mute.frames.map(({ type }) => type)).toContain("respool.want");
  await b.session.patch({ files: { f: { text: "arrives" } } });
  await soon(() => filesIn(a.dir)).toEqual({ f: "644 arrives" });
});

test("a peer that asks for objects and never reads them is cut off, and is reported", async () => {
  const content = randomBytes(200_000);
  const a = await host(homes[0], { f: content });
  const greedy = await rawDaemon(a.invite);
  greedy.socket.pause();
  for (let id = 0; id < 500; id++) greedy.send({ type: "respool.want", id, hashes: Array(20).fill(hashOf(content)) });
  await soon(() => reports(a.session)).toContain("does not read");
});

test("what bad peers left behind verifies, and rebuilds", async () => {
  for (const home of homes) expect((await (await home.connect()).verify({ rebuild: true })).problems).toEqual([]);
});
