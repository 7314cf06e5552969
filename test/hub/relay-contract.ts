import { join } from "node:path";
import { hashOf } from "@respool/model";
import { CHUNKED, Database } from "@respool/store";
import { afterAll, beforeAll, expect, test } from "vitest";
import { chat } from "../support/chat.ts";
import { write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { eventually, expectAgreement, filesIn, guest, machine, meet, opIds, soon } from "../sync/machines.ts";
import { rawDaemon, rawPeer } from "../sync/raw-peer.ts";
import { fileText, messageText, stockClient } from "../sync/stock-client.ts";
import { HUB_TOKEN, type TestHub } from "./servers/hub.ts";
import { nameSegments, publish, type Stores, startHub, tokenIn, via } from "./team.ts";

/** What a hub must do for its peers, on any back end. */
export function relayContract(newStores: () => Promise<Stores>) {
  const [first, second] = [machine(), machine()];
  const ends: (() => unknown)[] = [];
  let hub: TestHub;
  beforeAll(async () => {
    hub = await startHub(await newStores(), (end) => ends.unshift(end));
  });
  afterAll(async () => {
    for (const end of ends) await end();
  });
  const object = (session: string, content: string | Uint8Array, invite: { url: string }) =>
    hub.call(`GET /v1/sessions/${session}/objects/${hashOf(content)}`, undefined, tokenIn(invite));

  test("a session is joined whole while its first machine is off, even after the hub was killed", async () => {
    const [own, home, random] = [await startHub(await newStores()), new TestHome(), new Random(1)];
    const large = random.noise(3_000_000);
    const many = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`many/${at % 3}/${at}.txt`, `file ${at}`]));
    const a = await publish(home, own, { ...many, "large.bin": large, "copy.bin": large, empty: "" });
    await a.session.append({ role: "user", content: "a long prompt ".repeat(30_000) });
    write(a.dir, {
      ...Object.fromEntries(Object.keys(many).map((path) => [path, `${path}, again`])),
      "copy.bin": null,
    });
    await a.session.checkpoint();
    const { head, peers } = await a.session.sync();
    expect(peers).toMatchObject([{ name: "hub", state: "connected", lacks: 0 }]);
    const [ids, messages] = [await opIds(a.session), await chat(a.session)];
    await Promise.all([home.kill(), own.stop("SIGKILL")]);
    await own.start();

    const b = await guest(second, a.invite);
    expect([b.joined.head, filesIn(b.dir), await chat(b.session)]).toEqual([head, filesIn(a.dir), messages]);
    expect(await opIds(b.session)).toEqual(ids);
    await b.session.rewind({ to: a.head, others: "exact" });
    expect(Object.keys(filesIn(b.dir))).toContain("copy.bin");
    const served = await own.call(`GET /v1/sessions/${a.id}/objects/${hashOf(large)}`, undefined, tokenIn(a.invite));
    expect(served.bytes.equals(large)).toBe(true);
  });

  test("work reaches the other folder with no command, and work done apart is merged", async () => {
    const a = await publish(first, hub, { "a.txt": "1\n2\n3\n4\n5\n" });
    const b = await guest(second, a.invite);
    write(b.dir, { "b.txt": "from bob" });
    await b.session.append({ role: "user", content: "hello" });
    await eventually(() => expectAgreement(a, b));
    await soon(async () => (await b.session.status()).peers[0]?.lacks).toBe(0);

    for (const { session } of [a, b]) await session.sync({ pause: true });
    write(a.dir, { "a.txt": "one\n2\n3\n4\n5\n" });
    write(b.dir, { "a.txt": "1\n2\n3\n4\nfive\n" });
    await meet(a, b, a);
    expect((await object(a.id, "one\n2\n3\n4\nfive\n", a.invite)).status).toBe(200);
  });

  test("a read-only invite follows, and nothing of its own reaches the hub", async () => {
    const a = await publish(first, hub, { "a.txt": "a" }, { readOnly: true });
    const b = await guest(second, a.invite);
    await a.session.append({ role: "user", content: "watch this" });
    await meet(a, b);
    write(b.dir, { "own.txt": "not sent" });
    await b.session.append({ role: "user", content: "not sent" });
    await expect(b.session.sync()).rejects.toThrow("2 ops made here were not sent");
    const stock = await stockClient(a.invite);
    stock.push(messageText(a.head, "not sent either"));
    await soon(() => hub.log).toContain("refused a read-only peer's changes");
    await a.session.sync();
    expect(JSON.stringify(await chat(a.session))).not.toContain("not sent");
    expect((await object(a.id, "not sent", a.invite)).status).toBe(404);
  });

  test("a stock Automerge client reads and appends, and naming another session's content does not get it", async () => {
    const other = await publish(second, hub, { "private.txt": "another team's" });
    const a = await publish(first, hub);
    const stock = await stockClient(a.invite);
    expect(stock.texts().map(hashOf)).toContain(a.head);
    const said = stock.push(messageText(a.head, "from a script"));
    stock.push(fileText(said, "stolen.txt", "another team's"));
    await soon(async () => (await a.session.status()).head).toBe(said);
    const { op } = await a.session.append({ role: "user", content: "and back" });
    await soon(() => stock.texts().map(hashOf)).toContain(op);
    await a.session.sync();
    expect([(await object(a.id, "another team's", a.invite)).status, filesIn(a.dir)]).toEqual([404, {}]);
    expect((await object(other.id, "another team's", a.invite)).status).toBe(403);
    expect((await object(other.id, "another team's", other.invite)).status).toBe(200);
    await expect(stock.find(other.invite.document)).rejects.toThrow("unavailable");
  });

  test("a file that is held back stays out of the hub until it is allowed", async () => {
    const secret = "PASSWORD=hunter2hunter2\n";
    await expect(publish(first, hub, { ".env": secret })).rejects.toThrow("look like secrets");
    const a = await publish(first, hub, { ".env": secret, "a.txt": "a" }, { holdBack: true });
    const b = await guest(second, a.invite);
    expect([Object.keys(filesIn(b.dir)), (await object(a.id, secret, a.invite)).status]).toEqual([["a.txt"], 404]);
    await a.session.allow({ paths: [".env"] });
    await soon(() => Object.keys(filesIn(b.dir)).sort()).toEqual([".env", "a.txt"]);
  });

  test("every route refuses a missing, wrong, revoked or expired token, and an invite manages nothing", async () => {
    const a = await publish(first, hub, { "a.txt": "a" });
    const [revoked, expired] = [await a.session.share(via(hub)), await a.session.share({ ...via(hub), ttl: 0.001 })];
    await a.session.revokeAtHub({ ...via(hub), invite: revoked.id });
    const at = `/v1/sessions/${a.id}`;
    const forInvites = ["GET /v1/invite", "GET /v1/sync", `GET ${at}/objects/${hashOf("a")}`];
    const managing = ["GET /v1/sessions", ...["GET", "PUT", "PATCH", "DELETE"].map((method) => `${method} ${at}`)];
    managing.push(`GET ${at}/invites`, `POST ${at}/invites`, `DELETE ${at}/invites/${a.invite.id}`);
    for (const route of [...forInvites, ...managing])
      for (const token of [null, "wrong", `${HUB_TOKEN}x`, tokenIn(revoked), tokenIn(expired)])
        expect((await hub.call(route, undefined, token)).status, `${route} ${token}`).toBe(401);
    for (const route of managing) expect((await hub.call(route, undefined, tokenIn(a.invite))).status, route).toBe(403);
    const { invites } = await a.session.hubInvites(via(hub));
    expect(invites).toMatchObject([{ label: expect.stringMatching(/^ada@/) }, { id: a.invite.id, label: null }]);
    await expect(a.session.share({ via: hub.url, hubToken: "wrong" })).rejects.toThrow("refused the hub's token");
  });

  test("revocation, expiry and removal each end the connections that are open", async () => {
    const a = await publish(first, hub);
    const b = await guest(second, a.invite);
    const brief = await rawDaemon(await a.session.share({ ...via(hub), ttl: 2 }));
    await a.session.revokeAtHub({ ...via(hub), invite: a.invite.id });
    await expect(b.session.sync()).rejects.toMatchObject({
      message: expect.stringContaining("refused the invite"),
      hint: expect.stringContaining("a new invite"),
    });
    await brief.closed;
    await a.session.sync();

    await hub.call(`DELETE /v1/sessions/${a.id}`);
    await expect(a.session.sync()).rejects.toThrow("refused the invite");
    const again = await a.session.share(via(hub));
    await b.client.join({ url: again.url, dir: b.dir });
    await meet(a, b);
  });

  test("over its quota a session is refused clearly, and goes on once that is raised", async () => {
    const a = await publish(first, hub);
    await hub.call(`PATCH /v1/sessions/${a.id}`, { quota: 50_000 });
    const large = new Random(2).bytes(60_000);
    write(a.dir, { "large.bin": large });
    await expect(a.session.sync()).rejects.toMatchObject({
      message: expect.stringContaining("closed, because the session would exceed its quota of 50.0 kB"),
      hint: expect.stringContaining("operator"),
    });
    expect((await a.session.status()).peers[0]?.lacks).toBeGreaterThan(0);
    expect((await hub.call(`GET /v1/sessions/${a.id}`)).json.size).toBeLessThan(50_000);
    await hub.call(`PATCH /v1/sessions/${a.id}`, { quota: null });
    await a.session.sync();
    expect((await object(a.id, large, a.invite)).status).toBe(200);
  });

  test("an ask is answered only once the content is stored, and wrong content is never taken", async () => {
    const a = await publish(first, hub);
    await a.session.sync({ pause: true });
    (await stockClient(a.invite)).push(fileText(a.head, "new.txt", "right"));
    const reader = await stockClient(a.invite);
    await soon(() => reader.texts().length).toBe(2);
    const ask = { type: "respool.ask", id: 1, heads: [], documents: [] };
    const whole = (text: string) => ({ encoding: 0, size: text.length, data: Buffer.from(text) });
    const list = { encoding: 2, size: 5, data: Buffer.from(hashOf("right"), "hex") };
    for (const wrong of [whole("wrong"), list, { ...list, data: new Uint8Array() }]) {
      const liar = await rawDaemon(a.invite, () => [wrong]);
      liar.send(ask);
      expect([await liar.closed, liar.frames.at(-1)]).toMatchObject([
        1008,
        { message: expect.stringContaining("does not match") },
      ]);
    }

    const slow = await rawDaemon(a.invite);
    const frame = (type: string) => slow.frames.find((one) => one.type === type);
    slow.send(ask);
    await soon(() => frame("respool.want")?.hashes).toEqual([hashOf("right")]);
    expect([(await object(a.id, "right", a.invite)).status, frame("respool.answer")]).toEqual([404, undefined]);
    slow.send({ type: "respool.objects", id: frame("respool.want")?.id, objects: [whole("right")] });
    await soon(() => frame("respool.answer")).toMatchObject({ id: 1 });
    expect((await object(a.id, "right", a.invite)).bytes.toString()).toBe("right");
  });

  test("`sync` fails while damage here keeps a chunk from the hub, and a repair fetches from the hub", async () => {
    const home = new TestHome();
    const a = await publish(home, hub, { "gone.txt": "only the hub has this" });
    await a.session.sync({ pause: true });
    const large = new Random(3).noise(1_000_000);
    write(a.dir, { "large.bin": large, "gone.txt": null });
    await a.session.checkpoint();
    // A capture that read it again would mend it.
    write(a.dir, { "large.bin": null });
    await a.session.checkpoint();
    await home.stop();
    const database = new Database(join(home.home, "store.db"));
    database.run(
      `UPDATE objects SET data = zeroblob(length(data))
      WHERE hash = unhex(?) OR size = (SELECT max(size) FROM objects WHERE encoding != ?)`,
      ...[hashOf("only the hub has this"), CHUNKED],
    );
    database.close();

    const run = (...args: string[]) => home.json(args, { cwd: a.dir });
    expect((await run("sync")).error?.code).toBe("STORE_DAMAGED");
    expect((await run("status")).peers[0].lacks).toBeGreaterThan(0);
    write(a.dir, { "large.bin": large });
    expect(await run("verify", "--repair")).toMatchObject({ ok: true });
    expect((await run("sync")).peers).toMatchObject([{ lacks: 0 }]);
    expect((await object(a.id, large, a.invite)).bytes.equals(large)).toBe(true);
  });

  test("a repair's ask does not use up the heads that the next `sync` must be told", async () => {
    const a = await publish(first, hub);
    const daemon = await rawDaemon(a.invite);
    const answers = () => daemon.frames.filter(({ type }) => type === "respool.answer");
    daemon.send({ type: "respool.ask", id: 1, heads: [] });
    await soon(answers).toHaveLength(1);
    daemon.send({ type: "respool.ask", id: 2, heads: [], documents: [] });
    await soon(() => answers()[1]).toMatchObject({ documents: [[expect.any(String), expect.any(String)]] });
  });

  test("a session's documents leave memory with its last peer, even in the middle of work for that", async () => {
    const own = await startHub(await newStores());
    const a = await publish(first, own);
    await a.session.sync({ pause: true });
    const stock = await stockClient(a.invite);
    nameSegments(stock, 3000);
    await soon(() => own.metric("respool_hub_documents")).toBeGreaterThan(1);
    await a.session.revokeAtHub({ ...via(own), invite: a.invite.id });
    await soon(() => own.metric("respool_hub_sessions")).toBe(0);
    await soon(() => own.metric("respool_hub_documents")).toBe(0);
    expect(await own.metric("respool_hub_documents")).toBe(0);
  });

  test("the log is lines of JSON with no token and no content, and the metrics count what was done", async () => {
    const before = await hub.metric("respool_hub_ops_total");
    const a = await publish(first, hub, { "marker-path.txt": "marker-content" });
    await a.session.append({ role: "user", content: "marker-message" });
    await a.session.sync();
    await fetch(a.invite.url.replace("/invite", "/nowhere"));
    const rude = await rawPeer(a.invite);
    rude.greet();
    rude.send({ type: "error", message: "marker-frame" });
    await rude.closed;
    await soon(() => hub.log).toContain('"failed":true');
    const metrics = (await hub.call("GET /metrics", undefined, null)).bytes.toString();
    for (const line of hub.log.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("msg");
    expect(hub.log + metrics).not.toMatch(
      new RegExp(`marker-|${tokenIn(a.invite)}|${HUB_TOKEN}|test-password|test-secret`),
    );
    expect([metrics.includes(a.id), hub.log.includes(a.id)]).toEqual([false, true]);
    expect(await hub.metric("respool_hub_ops_total")).toBe(before + (await opIds(a.session)).length);
  });

  test("on SIGTERM a hub refuses new peers, gives the answers that it owes, and exits cleanly", async () => {
    const own = await startHub(await newStores());
    const a = await publish(first, own);
    await a.session.sync({ pause: true });
    (await stockClient(a.invite)).push(fileText(a.head, "new.txt", "late"));
    await soon(() => own.metric("respool_hub_ops_total")).toBe(2);
    const [owed, idle] = [await rawDaemon(a.invite), await rawDaemon(a.invite)];
    const frame = (type: string) => owed.frames.find((one) => one.type === type);
    owed.send({ type: "respool.ask", id: 1, heads: [], documents: [] });
    await soon(() => frame("respool.want")).toBeDefined();

    const stopped = own.stop("SIGTERM");
    await idle.closed;
    await expect(rawPeer(a.invite)).rejects.toThrow("ECONNREFUSED");
    owed.send({
      type: "respool.objects",
      id: frame("respool.want")?.id,
      objects: [{ encoding: 0, size: 4, data: Buffer.from("late") }],
    });
    await owed.closed;
    expect([frame("respool.answer"), await stopped]).toMatchObject([{ id: 1 }, 0]);
    await own.start();
    await a.session.sync();
    await soon(() => Object.keys(filesIn(a.dir))).toEqual(["new.txt"]);
  });
}
