import { open } from "node:fs/promises";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { hashOf, LIMITS, MemoryObjects, Trees, writeOp } from "@respool/model";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { type Entry, type Manifest, recordsOf } from "../../packages/engine/src/storage/archive-entries.ts";
import { writeRecords } from "../../packages/engine/src/storage/archive-file.ts";
import { decodeFrame, encodeFrame, type Frame } from "../../packages/sync/src/frames.ts";
import { changeOf } from "../fuzz/wire.ts";
import { chat, failure, paths, say, skipped } from "../support/chat.ts";
import { read } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { peakMemory } from "../support/memory.ts";
import { guest, host, machine, meet, pair, reports, soon } from "../sync/machines.ts";
import { listening } from "../sync/proxy.ts";
import { idOf, send, unsentChanges } from "../sync/raw-changes.ts";
import { rawDaemon, rawPeer } from "../sync/raw-peer.ts";
import { messageText, opText } from "../sync/stock-client.ts";
import { deflatedDocument, nested, repeatedChange, repeatingTree, syncMessage } from "./crafted.ts";
import { bearer, rawHttp, tokenOf, UPGRADE } from "./raw-http.ts";

const homes = [machine(), machine()] as const;
const MiB = 2 ** 20;

/** Serves these objects, and no others. */
function serving(objects: Map<string, object>) {
  return (hashes: string[]) => hashes.map((hash) => objects.get(hash) ?? null) as object[];
}

function whole(data: Buffer) {
  return [hashOf(data), { encoding: 0, size: data.length, data }] as const;
}

test.runIf(process.platform === "linux")(
  "small frames that stand for gigabytes are refused in bounded memory",
  async () => {
    const a = await host(new TestHome());
    const sync = (data: Buffer) => encodeFrame({ type: "sync", documentId: idOf(a.invite), data }, "eve");
    const cases: [string, Uint8Array][] = [
      ["holds over 1000000 operations", sync(syncMessage([repeatedChange(30_000_000)]))],
      ["inflates to over", sync(syncMessage([repeatedChange(1, { padding: 200 * MiB })]))],
      ["inflates to over", sync(syncMessage([deflatedDocument(200 * MiB)]))],
      ["Bloom filter", sync(syncMessage([], [1, 10, 2 ** 32 - 1]))],
      ["holds over 300000 values", Buffer.concat([Buffer.from("9a01000000", "hex"), Buffer.alloc(2 ** 24, 0xa0)])],
      ["nests over", Buffer.alloc(2 ** 24, 0x81)],
    ];
    for (const [reason, frame] of cases) {
      const peer = await rawDaemon(a.invite);
      peer.socket.send(frame);
      expect(await peer.closed).toBe(1008);
      expect((await a.session.status()).reports[0]?.message).toContain(reason);
    }
    const { url, token } = JSON.parse(read(a.home.home, "daemon.json"));
    const post = (body: string) => rawHttp(url, `POST /v1/sessions/${a.id}/messages`, bearer(token), body);
    expect((await post(nested(8 * MiB))).text).toContain("nests over");
    expect((await post(`{"role":"user","content":[${"0,".repeat(4_000_000)}0]}`)).status).toBe(400);
    expect(await peakMemory(a.client)).toBeLessThan(500 * MiB);

    const full = JSON.stringify({ role: "user", content: "fits" }).padEnd(LIMITS.requestBody);
    expect((await post(full)).status).toBe(200);
    const headers = { ...bearer(token), "content-length": `${LIMITS.requestBody + 1}` };
    expect((await rawHttp(url, "POST /v1/sessions", headers, "{")).text).toContain("over 64 MiB");
  },
);

test("changes that lack their past are held back only so far", async () => {
  const { invite, session } = await host(homes[0]);
  const peer = await rawDaemon(invite);
  const orphan = (actor: number) => repeatedChange(1, { actor, padding: 25 * MiB, after: hashOf("absent") });
  for (const actor of [1, 2]) await send(peer, invite, orphan(actor));
  expect(await reports(session)).toBe("");
  peer.send({ type: "sync", documentId: idOf(invite), data: syncMessage([orphan(3)]) });
  await peer.closed;
  expect(await reports(session)).toContain("lack their past");
});

test("a peer whose held-back changes have left memory is made to connect again, and then loses none", async () => {
  const { invite, session, head } = await host(homes[0]);
  const [first, second] = await unsentChanges(invite, head, "first", "second");
  const [holder, other] = [await rawDaemon(invite), await rawDaemon(invite, undefined, "other")];
  await send(holder, invite, second);
  // A message that Automerge refuses has the document read from the store again.
  other.send({ type: "sync", documentId: idOf(invite), data: Buffer.of(1, 2, 3) });
  await holder.closed;
  const again = await rawDaemon(invite);
  await send(again, invite, second);
  expect(await chat(session)).toEqual([]);
  await send(again, invite, first);
  await soon(() => chat(session)).toEqual(["first", "second"]);
});

test("changes that came one at a time, and add up to more than the limit, still reach a later guest", async () => {
  const a = await host(homes[0], { f: "x" });
  const peer = await rawDaemon(a.invite);
  for (const actor of ["aa", "bb", "cc"]) await send(peer, a.invite, changeOf([actor.repeat(10.5 * MiB)], actor));
  await say(a.session, "after them");
  expect(await chat((await guest(homes[1], a.invite)).session)).toEqual(["after them"]);
});

test("a change that Automerge would take, and could then not save, is refused", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  const peer = await rawDaemon(a.invite);
  // Automerge reads it, and writes it again with other bytes.
  peer.send({ type: "sync", documentId: idOf(a.invite), data: syncMessage([repeatedChange(1)]) });
  await peer.closed;
  expect(await reports(a.session)).toContain("not as Automerge writes it");
  await say(a.session, "kept");
  await meet(a, b);
  expect((await a.client.verify({ rebuild: true })).problems).toEqual([]);
});

test("a body that is over a limit makes its op invalid, and a padded list of chunks cuts its sender off", async () => {
  const { invite, session, head } = await host(homes[0]);
  const brackets = Buffer.alloc(128 * 1024, "[");
  const page = Buffer.from(hashOf(brackets).repeat(64), "hex");
  const deep = hashOf(Buffer.alloc(8 * MiB, "["));
  const padded = hashOf("");
  const objects = new Map<string, object>([whole(brackets), whole(page)]);
  objects.set(deep, { encoding: 2, size: 8 * MiB, data: Buffer.from(hashOf(page), "hex") });
  const peer = await rawDaemon(invite, serving(objects));
  await send(peer, invite, changeOf([opText(head, "later.kind", { object: deep })], "aa"));
  await soon(() => reports(session)).toContain("nested over 256 deep");

  const [one, empty] = [whole(Buffer.from("1")), whole(Buffer.alloc(0))];
  const padding = whole(Buffer.from(one[0].repeat(2) + padded.repeat(8000), "hex"));
  for (const [hash, object] of [one, empty, padding]) objects.set(hash, object);
  objects.set(hashOf("11"), { encoding: 2, size: 2, data: Buffer.from(padding[0], "hex") });
  await send(peer, invite, changeOf([opText(head, "later.kind", { object: hashOf("11") })], "bb")).catch(() => {});
  await soon(() => reports(session)).toContain(`does not match the hash ${hashOf("11")}`);
});

test.each([
  ["ops", LIMITS.waitingOps, 1],
  ["bytes", LIMITS.waitingBytes / (8 * MiB), 8 * MiB - 400],
])(
  "a flood of %s that wait is set aside, and an honest op among them comes back",
  async (_, count, length) => {
    const a = await host(new TestHome());
    const [flooder, honest] = [
      await rawDaemon(a.invite, () => [null] as never),
      await rawDaemon(a.invite, undefined, "honest"),
    ];
    const late = messageText(a.head, "late");
    const early = messageText(hashOf(late), "early");
    await send(honest, a.invite, changeOf([early], "aa"));
    const junk = (at: number) => messageText(hashOf(`${at}`), "x".repeat(length));
    const each = Math.ceil(count / 16);
    for (let from = 1; from < count; from += each) {
      const texts = Array.from({ length: Math.min(each, count - from) }, (_, at) => junk(from + at));
      await send(flooder, a.invite, changeOf(texts, hashOf(`${from}`).slice(0, 8)));
    }
    const waiting = async () => Number(/^\d+/.exec((await a.session.status()).warnings.join())?.[0] ?? 0);
    expect([await waiting(), await reports(a.session)]).toEqual([count, ""]);

    await send(flooder, a.invite, changeOf([junk(-1), junk(-2)], "bb"));
    expect(await reports(a.session)).toContain("set aside");
    expect(await waiting()).toBeLessThanOrEqual(count / 10);
    await send(honest, a.invite, changeOf([late], "cc"));
    expect(await chat(a.session)).toEqual(["late"]);
    honest.send({ type: "respool.holds", heads: [hashOf(early)] });
    await expect.poll(() => chat(a.session), { timeout: 100_000, interval: 200 }).toEqual(["late", "early"]);
  },
  240_000,
);

test("a long log that outruns its content on a slow link waits for it, and nothing is set aside", async () => {
  const a = await host(new TestHome());
  const peer = await rawDaemon(a.invite);
  const objects = new Map<string, object>(Array.from({ length: 400 }, (_, at) => whole(Buffer.from(`${at}`))));
  const changes = [...objects.keys()].map((hash, at) => ({
    path: `f${at}`,
    before: null,
    after: { type: "file", hash, size: `${at}`.length, mode: 0o644 },
  }));
  let [answered, isSlow] = [0, true];
  const link = setInterval(() => {
    const wants = peer.frames.filter(({ type }) => type === "respool.want");
    for (const { id, hashes } of wants.slice(answered, isSlow ? answered + 1 : undefined)) {
      peer.send({ type: "respool.objects", id, objects: serving(objects)(isSlow ? hashes.slice(0, 1) : hashes) });
      answered++;
    }
  }, 500);
  onTestFinished(() => clearInterval(link));

  let text = opText(a.head, "file.patched", { changes });
  let sent = send(peer, a.invite, changeOf([text], "aa"));
  const count = LIMITS.waitingBytes / (8 * MiB);
  for (let at = 0; at < count; at++) {
    await sent;
    text = opText(hashOf(text), "later.kind", { padding: "x".repeat(8 * MiB) });
    sent = send(peer, a.invite, changeOf([text], hashOf(`${at}`).slice(0, 8)));
  }
  const patiently = { timeout: 60_000, interval: 200 };
  await expect.poll(async () => (await a.session.status()).warnings.join(), patiently).toMatch(`${count + 1} `);
  await expect.poll(() => answered, patiently).toBeGreaterThan(answered + 6);
  isSlow = false;
  await sent;
  expect(await reports(a.session)).toBe("");
  await expect.poll(async () => (await a.session.status()).head, patiently).toBe(hashOf(text));
}, 240_000);

test("a session whose first tree stands for billions of files is refused, from a peer and from an archive", async () => {
  const objects = new MemoryObjects();
  const nodes: Buffer[] = [];
  const { tree } = repeatingTree(
    Array(8).fill(40),
    new Trees({
      has: (hash) => objects.has(hash),
      get: (hash) => objects.get(hash),
      put: (node) => objects.put(nodes[nodes.push(node) - 1] as Buffer),
    }),
  );
  const first = writeOp(
    objects,
    { parents: [], branch: "main", author: "eve", time: 0 },
    { kind: "session.started", body: { tree, nonce: "" } },
  );
  const [session, document] = [first.id.slice(0, 20), "2j9knpCseyhnK8izDmLpGP5WMdZQ"];
  const replica = { id: "eve", name: "eve", instance: "i" };
  const server = createServer((_, reply) =>
    reply.end(JSON.stringify({ session, document: `automerge:${document}`, readOnly: false, replica })),
  );
  new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", (data) => {
      const [frame, say] = [decodeFrame(data as Buffer), (reply: Frame) => socket.send(encodeFrame(reply, "eve"))];
      if (frame?.type === "respool.ask") say({ type: "respool.answer", id: frame.id, heads: [first.id] });
      if (frame?.type === "respool.want")
        say({
          type: "respool.objects",
          id: frame.id,
          objects: frame.hashes.map((hash) => whole(objects.get(hash))[1]),
        });
      if (frame?.type !== "join") return;
      say({
        type: "peer",
        senderId: "eve",
        peerMetadata: { respool: { ...replica, version: 1 } },
        selectedProtocolVersion: "1",
      });
      say({ type: "respool.documents", documents: [] });
      say({ type: "sync", documentId: document, data: syncMessage([changeOf([first.text], "aa")]) });
    }),
  );
  const home = new TestHome();
  const [client, url] = [await home.connect(), `http://127.0.0.1:${await listening(server)}/v1/invite?token=t`];
  expect(await failure(client.join({ url, dir: home.folder() }))).toMatchObject({
    code: "TOO_LARGE",
    message: expect.stringContaining("repeats folders"),
  });

  async function* entries(): AsyncGenerator<Entry, Manifest> {
    for (const content of nodes) yield { kind: "object", hash: hashOf(content), content };
    yield { kind: "ops", ops: [first] };
    return { session, branch: "main", protected: [], ops: 1, points: hashOf(first.id + tree) };
  }
  const file = join(home.root, "archive");
  const handle = await open(file, "w");
  await writeRecords(handle, recordsOf(entries())).finally(() => handle.close());
  const other = await homes[0].connect();
  expect(await failure(other.restore({ file }))).toMatchObject({
    code: "BAD_ARCHIVE",
    message: expect.stringContaining("repeats folders"),
  });
});

test("an answer to join that never ends is refused", async () => {
  const server = createServer((_, reply) => {
    const more = () => reply.write(" ".repeat(65_536), (error) => error || more());
    more();
  });
  const url = `http://127.0.0.1:${await listening(server)}/v1/invite?token=t`;
  expect((await failure((await homes[0].connect()).join({ url, dir: homes[0].folder() }))).code).toBe("BAD_INVITE");
});

test("a path at the limit is recorded and synced, and a checkout skips it", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  const deepest = `${"d/".repeat(LIMITS.path / 2 - 1)}ff`;
  const changes = [{ path: deepest, before: null, after: { type: "folder" } }];
  await send(await rawDaemon(a.invite), a.invite, changeOf([opText(a.head, "file.patched", { changes })], "aa"));
  await soon(() => skipped(b.session)).toEqual([deepest]);
  expect(await paths(b.session)).toContain(deepest);
  expect([(await b.client.gc()).problems, (await b.client.verify()).problems]).toEqual([[], []]);
});

test("an invite has only so many connections and remembered peers, and other invites go on", async () => {
  const a = await host(homes[0], { f: "x" });
  for (let at = 0; at <= LIMITS.peersPerInvite; at++) {
    const peer = await rawDaemon(a.invite, undefined, `peer${at}`);
    await soon(() => peer.frames.length).toBeGreaterThan(1);
    peer.socket.close();
    await peer.closed;
  }
  expect((await a.session.status()).peers).toHaveLength(LIMITS.peersPerInvite);

  const invite = await a.session.share({ readOnly: true });
  for (let left = LIMITS.connectionsPerInvite; left > 0; left--) (await rawPeer(invite)).greet();
  const upgrade = (one: { url: string }) =>
    rawHttp(new URL(one.url).origin, "GET /v1/sync", { ...UPGRADE, ...bearer(tokenOf(one)) });
  expect([(await upgrade(invite)).status, (await upgrade(a.invite)).status]).toEqual([429, 101]);
});

test("connections that show no token are closed, oldest first, and the owner's are not", async () => {
  const { session, invite } = await host(homes[0]);
  const stream = await session.events();
  const sockets = Array.from({ length: LIMITS.strangers + 50 }, () =>
    connect(Number(new URL(invite.url).port), "127.0.0.1")
      .on("error", () => {})
      .resume(),
  );
  onTestFinished(() => void sockets.map((socket) => socket.destroy()));
  await soon(() => sockets.filter(({ closed }) => !closed).length).toBe(LIMITS.strangers);
  const op = await say(session, "heard");
  for await (const { id } of stream) if (id === op) return;
  expect.fail("The owner's stream was closed.");
});
