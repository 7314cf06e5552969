import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "@respool/model";
import { expect, test } from "vitest";
import { chat, failure, paths, say } from "../support/chat.ts";
import { commitAll, read, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { guest, host, machine, opIds, pair, reports, soon } from "./machines.ts";
import { Wire } from "./proxy.ts";
import { rawDaemon, rawPeer } from "./raw-peer.ts";
import { fileText, messageText, stockClient } from "./stock-client.ts";

const homes = [machine(), machine()] as const;

function tokenOf({ url }: { url: string }) {
  return new URL(url).searchParams.get("token") ?? "";
}

function request(url: string, token: string, method = "GET") {
  return fetch(url, { method, headers: { authorization: `Bearer ${token}` } });
}

test("a read-only guest follows, and its own work is refused and reported until it gets a read-write invite", async () => {
  const a = await host(homes[0], { f: "1" });
  const wire = await Wire.to(a.client);
  const b = await guest(homes[1], await a.session.share({ readOnly: true, base: wire.url }));
  expect(b.joined.readOnly).toBe(true);
  write(b.dir, { mine: "x" });
  await say(b.session, "refused");
  expect((await failure(b.session.sync())).code).toBe("READ_ONLY");
  await soon(() => reports(a.session)).toContain("read-only");

  const sent = wire.up + wire.down;
  write(a.dir, { f: "2" });
  await soon(() => read(b.dir, "f")).toBe("2");
  // The refused changes are not offered over and over meanwhile.
  expect(wire.up + wire.down - sent).toBeLessThan(10_000);
  await a.session.sync();
  expect([await chat(a.session), await paths(a.session)]).toEqual([[], ["f"]]);

  await b.client.join({ url: a.invite.url, dir: b.dir });
  expect([await chat(a.session), read(a.dir, "mine")]).toEqual([["refused"], "x"]);
  // The host lists it once, under its new invite.
  expect((await a.session.status()).peers).toMatchObject([{ state: "connected", readOnly: false }]);
});

test("`sync` succeeds for a read-only guest that has only joined heads and noted git's moves", async () => {
  const a = await host(homes[0], { f: "1" });
  const b = await guest(homes[1], await a.session.share({ readOnly: true }));
  (await stockClient(a.invite)).push(messageText(a.head, "one"), messageText(a.head, "two"));
  await soon(() => chat(b.session)).toHaveLength(2);
  await b.session.sync();
  commitAll(b.dir);
  expect((await b.session.sync()).peers).toMatchObject([{ state: "connected", lacks: 0 }]);
});

test("a stock client with a read-only token cannot write, whichever peer id it chooses", async () => {
  const a = await host(homes[0]);
  const writer = await stockClient(a.invite, "trusted");
  const reader = await stockClient(await a.session.share({ readOnly: true }), "trusted");
  reader.push(messageText(a.head, "refused"));
  await soon(() => reports(a.session)).toContain("read-only");
  const allowed = writer.push(messageText(a.head, "allowed"));
  await soon(() => reader.texts().map(hashOf)).toContain(allowed);
  expect(await chat(a.session)).toEqual(["allowed"]);
  expect(writer.texts().join()).not.toContain("refused");
});

test("invites are listed without their tokens, and revoking one ends its connections and no others", async () => {
  const [a, b] = await pair(homes);
  const kept = await a.session.share({ readOnly: true });
  const [stock, silent] = [await stockClient(kept), await rawPeer(a.invite)];
  const { invites } = await a.session.invites();
  expect(invites).toEqual([a.invite, kept].map(({ id, readOnly }) => ({ id, readOnly, created: expect.any(Number) })));

  expect(await a.session.revoke(a.invite.id)).toMatchObject({ shared: true });
  await silent.closed;
  const after = await say(a.session, "after");
  await soon(() => stock.texts().map(hashOf)).toContain(after);
  await soon(async () => (await b.session.status()).peers[0]?.problem).toContain("revoked");
  expect((await failure(b.session.sync())).code).toBe("PEER_FAILED");
  expect(await chat(b.session)).toEqual([]);
  expect((await failure(guest(homes[1], a.invite))).code).toBe("BAD_INVITE");
  expect((await failure(a.session.revoke(a.invite.id))).code).toBe("NOT_FOUND");
  expect(await b.session.forgetPeer((await b.session.status()).peers[0]?.id ?? "")).toMatchObject({ shared: false });
});

test("an invite's token reaches no other route", async () => {
  const a = await host(homes[0], { f: "x" });
  const owner = JSON.parse(readFileSync(join(a.home.home, "daemon.json"), "utf8")).token;
  const described = (await (await request(`${a.client.url}/openapi.json`, owner)).json()) as { paths: object };
  const reached: string[] = [];
  for (const [path, methods] of [...Object.entries(described.paths), ["/openapi.json", { get: {} }] as const]) {
    for (const method of Object.keys(methods)) {
      const url = a.client.url + path.replace("{id}", a.id).replace(/\{.*?\}/g, hashOf("x"));
      const { status } = await request(url, tokenOf(a.invite), method.toUpperCase());
      if (status !== 403) reached.push(`${status} ${path}`);
    }
  }
  expect(reached.sort()).toEqual(["200 /health", "200 /v1/invite", "200 /v1/sessions/{id}/objects/{hash}"]);
});

test("an invite reaches no other session's documents or objects, even by naming them in its own log", async () => {
  const secret = await host(homes[0], { key: "top secret" });
  const a = await host(homes[0]);
  const [hash, documentId] = [hashOf("top secret"), secret.invite.document.slice("automerge:".length)];
  const stock = await stockClient(a.invite);
  stock.root.change(({ segments }) => segments.push(secret.invite.document));
  stock.push(fileText(a.head, "stolen", "top secret"));
  await soon(() => reports(a.session)).toContain("no document of this session");
  await soon(async () => (await a.session.status()).warnings.join()).toContain("1 op waits");
  expect((await a.client.verify({ rebuild: true })).problems).toEqual([]);
  expect(await paths(a.session)).toEqual([]);

  await expect(stock.find(secret.invite.document)).rejects.toThrow("unavailable");
  const daemon = await rawDaemon(a.invite);
  daemon.send({ type: "respool.want", id: 1, hashes: [hash] });
  await soon(() => daemon.frames.find(({ type }) => type === "respool.objects")).toMatchObject({ objects: [null] });
  expect(JSON.stringify(daemon.frames)).not.toContain(documentId);
  const statusOf = async (session: string, query = "") =>
    (await request(`${a.client.url}/v1/sessions/${session}/objects/${hash}${query}`, tokenOf(a.invite))).status;
  expect([await statusOf(a.id), await statusOf(secret.id), await statusOf("current", `?cwd=${secret.dir}`)]).toEqual([
    404, 403, 403,
  ]);
  expect(await opIds(secret.session)).toEqual([secret.head]);
});

test("tokens stay out of the daemon's log and out of `status`", async () => {
  const home = new TestHome();
  await home.run(["serve", "--detach"]);
  const [a, b] = await pair([homes[0], home]);
  const own = await b.session.share();
  const garbage = await rawPeer(own);
  garbage.socket.send(Buffer.from([1]));
  await garbage.closed;
  await fetch(`${own.url}&extra=%`);
  await fetch(own.url.replace("/invite", "/nowhere"));
  await fetch(own.url.replace("/invite", "/sync"));
  await a.session.revoke(a.invite.id);
  await b.session.revoke(own.id);
  await expect(rawPeer(own)).rejects.toThrow("401");
  const said = JSON.stringify([await failure(b.session.sync()).then(String), await b.session.status()]);
  await home.stop();
  for (const invite of [a.invite, own]) expect(said + read(home.home, "daemon.log")).not.toContain(tokenOf(invite));
});

test("a daemon that moves to a new invite is listed once, though its old connection closes last", async () => {
  const a = await host(homes[0], { f: "1" });
  const listed = async () => (await a.session.status()).peers.map(({ id }) => id.split("-")[0]).sort();
  const next = await a.session.share({ readOnly: true });
  const old = await rawDaemon(a.invite);
  await soon(listed).toHaveLength(1);
  const [first] = await listed();
  await rawDaemon(next);
  await soon(listed).toHaveLength(2);
  old.socket.close();
  await soon(listed).toHaveLength(1);
  expect(await listed()).not.toEqual([first]);
});
