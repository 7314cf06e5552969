import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { read, tempDir, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import {
  type Checkout,
  eventually,
  expectAgreement,
  guest,
  host,
  machine,
  meet,
  pair,
  pause,
  soon,
} from "./machines.ts";
import { Wire } from "./proxy.ts";
import { rawDaemon } from "./raw-peer.ts";

const homes = [machine(), machine()] as const;
const third = machine();

const peersOf = async ({ session }: Checkout) => (await session.status()).peers;

async function wired() {
  const a = await host(homes[0]);
  const wire = await Wire.to(a.client);
  return { a, wire, b: await guest(homes[1], await a.session.share({ base: wire.url })) };
}

test("a daemon passes on what it has received, both ways", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  const c = await guest(third, await b.session.share(), {}, "cy");
  await a.session.patch({ files: { "from-a": { text: "a".repeat(500_000) } } });
  await c.session.patch({ files: { "from-c": { text: "c" } } });
  await say(c.session, "long ".repeat(2000));
  await soon(() => chat(a.session)).toHaveLength(1);
  await eventually(() => expectAgreement(a, b, c));
  expect([read(a.dir, "from-c"), read(c.dir, "from-a").length]).toEqual(["c", 500_000]);
  expect(await peersOf(a)).toHaveLength(1);
});

test("`status` shows each peer, and how many ops it lacks", async () => {
  const [a, b] = await pair(homes);
  expect(await peersOf(a)).toMatchObject([
    { name: expect.stringMatching(/^bob@/), url: null, state: "connected", lacks: 0 },
  ]);
  await pause(b);
  for (const text of ["1", "2", "3"]) await say(a.session, text);
  await say(b.session, "4");
  await soon(() => peersOf(a)).toMatchObject([{ state: "offline", lacks: 3 }]);
  expect(await peersOf(b)).toMatchObject([{ name: expect.stringMatching(/^ada@/), state: "offline", lacks: 1 }]);
  expect((await a.session.sync()).warnings.join()).toMatch(/^bob@.* is offline, and lacks 3 ops/);
  await b.session.sync();
  for (const side of [a, b]) await soon(() => peersOf(side)).toMatchObject([{ state: "connected", lacks: 0 }]);
});

test("a peer is not said to lack its own ops, when their content came after its word that it holds them", async () => {
  const [a, b] = await pair(homes);
  await b.session.patch({ files: { big: { base64: randomBytes(6e6).toString("base64") } } });
  await eventually(() => expectAgreement(a, b));
  await soon(() => peersOf(a)).toMatchObject([{ lacks: 0 }]);
});

test("`sync` fails if a connected peer goes before it holds everything", async () => {
  const a = await host(homes[0]);
  const peer = await rawDaemon(a.invite);
  await soon(() => peersOf(a)).toMatchObject([{ state: "connected" }]);
  const synced = failure(a.session.sync());
  await soon(() => peer.frames.map(({ type }) => type)).toContain("respool.ask");
  peer.socket.terminate();
  expect(await synced).toMatchObject({ code: "PEER_FAILED", message: expect.stringContaining("eve@elsewhere") });
});

test("a peer that pauses while `sync` runs gets a warning, as if it had paused before", async () => {
  const a = await host(homes[0]);
  const peer = await rawDaemon(a.invite);
  await soon(() => peersOf(a)).toMatchObject([{ state: "connected" }]);
  const synced = a.session.sync();
  await soon(() => peer.frames.map(({ type }) => type)).toContain("respool.ask");
  peer.send({ type: "respool.paused" });
  expect((await synced).warnings).toEqual(["eve@elsewhere is paused, and lacks 1 op."]);
});

test("`sync` also waits for a peer that connects while it runs", async () => {
  const a = await host(homes[0]);
  const first = await rawDaemon(a.invite);
  await soon(() => peersOf(a)).toMatchObject([{ state: "connected" }]);
  const synced = failure(a.session.sync());
  const asks = ({ frames }: typeof first) => frames.filter(({ type }) => type === "respool.ask");
  await soon(() => asks(first)).toHaveLength(1);
  const late = await rawDaemon(a.invite, undefined, "late");
  await soon(() => peersOf(a)).toMatchObject([{ state: "connected" }, { state: "connected" }]);
  first.send({ type: "respool.answer", id: asks(first)[0]?.id, heads: [a.head] });
  await soon(() => asks(late)).toHaveLength(1);
  late.socket.terminate();
  expect((await synced).code).toBe("PEER_FAILED");
});

test("a change that `sync` has delivered reaches a third machine, though both daemons are killed at once", async () => {
  const [a, b] = await pair(homes, { f: "old" });
  write(b.dir, { f: "new ".repeat(200_000) });
  await b.session.sync();
  await Promise.all(homes.map((home) => home.kill()));
  await a.home.connect();
  const c = await guest(third, a.invite);
  expect(read(c.dir, "f")).toBe(read(b.dir, "f"));
});

test("peers find each other again after either restarts, and bring what changed meanwhile", async () => {
  const [a, b] = await pair(homes);
  for (const [stopped, running] of [
    [a, b],
    [b, a],
  ] as const) {
    await stopped.home.stop();
    await soon(() => peersOf(running)).toMatchObject([{ state: "offline" }]);
    write(stopped.dir, { [`while ${stopped === a ? "a" : "b"} was down`]: "x" });
    await say(running.session, "meanwhile");
    await stopped.home.connect();
    await eventually(() => expectAgreement(a, b));
    expect((await a.session.status()).changed).toEqual([]);
  }
  expect(await chat(b.session)).toEqual(["meanwhile", "meanwhile"]);
  expect([read(b.dir, "while a was down"), read(a.dir, "while b was down")]).toEqual(["x", "x"]);
});

test("resets during the handshake are retried ever more slowly, and `sync` tries at once", async () => {
  const { a, b, wire } = await wired();
  wire.intercept = (socket) => socket.once("data", () => socket.resetAndDestroy());
  wire.attempts.length = 0;
  wire.cut();
  await soon(() => wire.attempts.length).toBeGreaterThanOrEqual(4);
  // The three waits between them are at least 100, 200 and 400 ms.
  expect((wire.attempts[3] ?? 0) - (wire.attempts[0] ?? 0)).toBeGreaterThan(600);
  await say(b.session, "waiting");
  expect(await failure(b.session.sync())).toMatchObject({
    code: "PEER_FAILED",
    message: expect.stringContaining("ECONNRESET"),
  });
  wire.intercept = undefined;
  await b.session.sync();
  expect(await chat(a.session)).toEqual(["waiting"]);
});

test("a daemon pauses and stops cleanly while it is connecting, and while a peer has stopped reading", async () => {
  const { b, wire } = await wired();
  wire.intercept = () => {};
  const attempts = wire.attempts.length;
  wire.cut();
  await soon(() => wire.attempts.length).toBe(attempts + 1);
  const synced = failure(b.session.sync());
  await pause(b);
  expect((await synced).code).toBe("PAUSED");

  const cancelled = failure(b.session.sync());
  await soon(() => wire.attempts.length).toBe(attempts + 2);
  const frozen = await rawDaemon((await host(b.home)).invite);
  await soon(() => frozen.frames).not.toEqual([]);
  frozen.socket.pause();
  const started = performance.now();
  await b.home.stop();
  await cancelled;
  expect(performance.now() - started).toBeLessThan(8000);
  expect(() => read(b.home.home, "daemon.json")).toThrow("ENOENT");
});

test.each(["stop", "kill"] as const)(
  "a home copied after a %s merges with its original, and leaves the original's folder alone",
  async (end) => {
    const [original, copy] = [new TestHome(), new TestHome()];
    const started = await original.start({ f: "1\n2\n3\n4\n5\n" });
    await say(started.session, "before the copy");
    await original[end]();
    cpSync(original.home, copy.home, { recursive: true });
    const [, copied] = await Promise.all([original.connect(), copy.connect()]);
    const a = { ...started, home: original };

    write(a.dir, { f: "A\n2\n3\n4\n5\n" });
    await say(a.session, "in the original");
    const dir = copy.folder();
    const invite = await copied.session(a.id).share();
    await copied.join({ url: invite.url, dir });
    const b = { home: copy, dir, session: copied.session(a.id, { checkout: dir }) };
    write(dir, { f: "1\n2\n3\n4\nB\n" });
    await say(b.session, "in the copy");
    expect(read(a.dir, "f")).toBe("A\n2\n3\n4\n5\n");

    await copied.join({ url: (await a.session.share()).url, dir });
    await meet(a, b);
    expect((await chat(a.session)).sort()).toEqual(["before the copy", "in the copy", "in the original"]);
    expect(read(dir, "f")).toBe("A\n2\n3\n4\nB\n");
  },
);

test("a guest joins through a TLS proxy whose certificate it trusts, and through no other", async () => {
  const dir = tempDir();
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"];
  execFileSync("openssl", ["req", "-x509", ...key, ...subject, "-out", "cert.pem"], { cwd: dir, stdio: "pipe" });
  const trusting = new TestHome();
  const [a] = await Promise.all([
    host(homes[0], { f: "x" }),
    trusting.connect({ env: { NODE_EXTRA_CA_CERTS: join(dir, "cert.pem") } }),
  ]);
  const wire = await Wire.to(a.client, { key: read(dir, "key.pem"), cert: read(dir, "cert.pem") });
  const invite = await a.session.share({ base: wire.url });
  expect(invite.sync).toMatch(/^wss:/);

  expect((await failure(guest(third, invite))).message).toContain("certificate");
  const b = await guest(trusting, invite);
  await say(b.session, "over TLS");
  await meet(b, a);
  expect(await peersOf(b)).toMatchObject([{ url: wire.url.replace("https", "wss") }]);
});
