import { existsSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "@respool/model";
import { Store } from "@respool/store";
import { expect, test } from "vitest";
import { chat, failure, say } from "../support/chat.ts";
import { read, write } from "../support/files.ts";
import { Random } from "../support/random.ts";
import { fakePrivateKey, fakeSecrets, noise } from "../support/secrets.ts";
import { eventually, guest, host, machine, opIds, pair, pause, soon } from "../sync/machines.ts";
import { rawDaemon } from "../sync/raw-peer.ts";
import { fileText, opText, stockClient } from "../sync/stock-client.ts";
import { agree } from "./agree.ts";
import { tracesIn } from "./traces.ts";

const homes = [machine(), machine(), machine()] as const;
const two = [homes[0], homes[1]] as const;
const paths = (list: { path: string }[]) => list.map(({ path }) => path);
const token = (seed: string) => fakeSecrets(seed)["github-token"];
const code = (first: string, last: string) => `${first}\n2\n3\n4\n5\n${last}\n`;

/** The status of the objects route for an invite. */
async function fetchAs({ url, session }: { url: string; session: string }, hash: string) {
  const { origin, searchParams } = new URL(url);
  const headers = { authorization: `Bearer ${searchParams.get("token")}` };
  const reply = await fetch(`${origin}/v1/sessions/${session}/objects/${hash}`, { headers });
  await reply.arrayBuffer();
  return reply.status;
}

test("share lists the secrets of the whole history, and makes no invite until each is decided", async () => {
  const [password, key] = [noise("history", 24), fakePrivateKey("history")];
  const files = { ".env": `DB=${password}\n`, ".env.example": "DB=\n", "cert.pem": "public\n", "a.ts": "a\n" };
  const { session, dir, head } = await homes[0].start({ ...files, "a-copy": files[".env"], id_rsa: "" });
  await session.patch({ files: { "rewound.pem": { text: key.pem } } });
  await session.rewind({ to: head });
  await session.branch({ name: "side" });
  await session.switch({ to: "side" });
  await session.patch({ files: { "src/api.ts": { text: `const key = "${token("side")}";\n` } } });
  await session.switch({ to: "main" });
  write(dir, { ".env": null, "ssh/id_ed25519": "not yet captured" });

  const found = [".env", "a-copy", "rewound.pem", "src/api.ts", "ssh/id_ed25519"];
  expect(await failure(session.share())).toMatchObject({
    code: "SECRETS_FOUND",
    message: expect.stringContaining(`: ${found.join(", ")}.`),
    hint: expect.stringContaining("--allow"),
  });
  expect((await failure(session.share({ allow: ["ssh"] }))).code).toBe("SECRETS_FOUND");
  expect((await failure(session.share({ allow: ["typo"], holdBack: true }))).code).toBe("NOT_FOUND");
  expect(await session.invites()).toEqual({ invites: [] });
  expect(await session.status()).toMatchObject({ shared: false, held: [] });

  const invite = await session.share({ allow: ["src/api.ts"], holdBack: true });
  expect(paths(invite.held)).toEqual([".env", "a-copy", "rewound.pem", "ssh/id_ed25519"]);
  const b = await guest(homes[1], invite);
  expect(b.joined.skipped).toMatchObject([
    { path: "a-copy", reason: expect.stringContaining("held back by a peer") },
    { path: "ssh/id_ed25519" },
  ]);
  expect(read(b.dir, ".env.example")).toBe("DB=\n");
  expect(Buffer.from(await b.session.file("src/api.ts", { at: "side" })).toString()).toContain(token("side"));
  expect((await failure(b.session.file(".env", { at: head }))).code).toBe("CONTENT_ABSENT");
  expect(tracesIn(homes[1], [password, key.lines[1] ?? "", "not yet captured"])).toEqual([]);
  for (const mode of [{}, { rebuild: true }, { repair: true }])
    expect(await b.client.verify(mode)).toMatchObject({ ok: true, problems: [] });
  expect((await b.client.gc()).problems).toEqual([]);
  expect((await b.session.branches()).branches.map(({ name }) => name)).toEqual(["main", "side"]);
});

test("a secret that appears later is held back and reported, behind a relay too, until it is allowed", async () => {
  const [a, b] = await pair(two, { "config.js": "old\n" });
  const c = await guest(homes[2], await b.session.share(), {}, "cy");
  const secret = `key = "${token("later")}"\n`;
  write(a.dir, { "config.js": secret, "plain.txt": "plain\n" });
  expect((await a.session.checkpoint()).held).toMatchObject([{ path: "config.js", versions: 1 }]);
  await say(a.session, "later work");
  expect(paths((await a.session.sync()).held)).toEqual(["config.js"]);
  expect(paths((await a.session.status()).held)).toEqual(["config.js"]);

  await agree(a, b, c);
  for (const peer of [b, c]) {
    expect(await chat(peer.session)).toEqual(["later work"]);
    expect([read(peer.dir, "config.js"), read(peer.dir, "plain.txt")]).toEqual(["old\n", "plain\n"]);
    expect((await peer.session.checkpoint()).skipped).toMatchObject([
      { path: "config.js", hint: expect.stringContaining("--allow") },
    ]);
    expect(tracesIn(peer.home, [token("later")])).toEqual([]);
  }
  await agree(a, b, c);
  expect(read(a.dir, "config.js")).toBe(secret);

  expect(await a.session.allow({ paths: ["config.js"] })).toEqual({ held: [] });
  await soon(() => read(c.dir, "config.js")).toBe(secret);
  await eventually(async () => expect((await c.session.status()).skipped).toEqual([]));
  write(a.dir, { "config.js": `${secret}more\n` });
  expect((await a.session.checkpoint()).held).toBeUndefined();
  await soon(() => read(c.dir, "config.js")).toBe(`${secret}more\n`);
});

test("no request gets held content: not its chunks, a copy, an edited copy, or after a restart", async () => {
  const a = await host(homes[0], { "a.txt": "a\n" });
  const large = `${new Random(1).bytes(300_000).toString("hex").replace(/.{64}/g, "$&\n")}\n${token("large")}\n`;
  const env = `DB=${noise("copy", 24)}\n`;
  const asked = [large, env, `${env}x\n`].map(hashOf);
  const peer = await rawDaemon(a.invite);
  const want = (hashes: string[]) => peer.send({ type: "respool.want", id: peer.frames.length, hashes });
  // It asks all the while, since it could guess the hashes before any op names them.
  const asking = setInterval(() => want(asked), 1);
  write(a.dir, { "dump.sql": large, ".env": env });
  await a.session.checkpoint();
  write(a.dir, { "notes.txt": env });
  await a.session.checkpoint();
  write(a.dir, { "notes.txt": `${env}x\n` });
  expect(paths((await a.session.checkpoint()).held ?? [])).toEqual(["notes.txt"]);
  clearInterval(asking);

  await homes[0].kill();
  const store = new Store(join(homes[0].home, "store.db"));
  const parts = [...store.objects.parts(hashOf(large))];
  store.close();
  expect(parts.length).toBeGreaterThan(5);
  await (await homes[0].connect()).verify({ rebuild: true });
  const again = await rawDaemon(a.invite);
  again.send({ type: "respool.want", id: 1, hashes: [...asked, ...parts, hashOf("a\n")] });
  const objectsIn = ({ frames }: typeof peer) =>
    frames.flatMap((frame) => ("objects" in frame ? (frame.objects as unknown[]) : []));
  await soon(() => objectsIn(again).map(Boolean)).toEqual([...asked, ...parts].map(() => false).concat(true));
  expect(new Set(objectsIn(peer))).toEqual(new Set([null]));
  for (const hash of asked) expect(await fetchAs(a.invite, hash)).toBe(410);
  for (const hash of parts.slice(0, 3)) expect(await fetchAs(a.invite, hash)).toBe(404);
  expect(await fetchAs(a.invite, hashOf("a\n"))).toBe(200);
});

test("a held file stays held through a rename that is merged, picked or edited at once", async () => {
  const password = noise("renamed", 24);
  const env = (first: string, last: string) => code(first, `DB=${password}\n7\n${last}`);
  const { session, dir } = await homes[0].start({ ".env": env("1", "8") });
  const invite = await session.share({ holdBack: true });
  const start = await say(session, "start");
  await session.branch({ name: "side" });
  await session.switch({ to: "side" });
  write(dir, { ".env": null, "vars.txt": env("side", "8"), "plain.txt": "plain" });
  const renamed = await say(session, "renamed");
  await session.switch({ to: "main" });
  const versions = [env("side", "8")];
  for (const last of ["merge", "pick"]) {
    await session.patch({ files: { ".env": { text: env("1", last) } } });
    await (last === "merge" ? session.merge({ from: "side" }) : session.pick({ range: `${start}..${renamed}` }));
    expect(read(dir, "vars.txt")).toBe(env("side", last));
    versions.push(env("side", last));
    await session.undo();
  }
  for (const version of versions) expect(await fetchAs(invite, hashOf(version))).toBe(410);
  expect(await fetchAs(invite, hashOf("plain"))).toBe(200);
});

test("a file is held if it has a value that was taken out of a message", async () => {
  const password = `${noise("known", 12)}7x`;
  const source = `login("app", "${password}")\n`;
  // There it is harmless, and that verdict must not be used here.
  await host(homes[0], { "db.py": source });
  const a = await host(homes[0], { "a.txt": "a\n" });
  await say(a.session, `DB_PASSWORD=${password}`);
  write(a.dir, { "db.py": source });
  expect(paths((await a.session.checkpoint()).held ?? [])).toEqual(["db.py"]);
  expect(await fetchAs(a.invite, hashOf(source))).toBe(410);
});

test("a concurrent edit of a held file is the same conflict everywhere, and no merge of it is sent", async () => {
  const [a, b] = await pair(two, { "f.js": code("1", "6") });
  await pause(a, b);
  const [secret, edited] = [code(`key = "${token("merge")}"`, "6"), code("1", "bob")];
  write(a.dir, { "f.js": secret });
  write(b.dir, { "f.js": edited });
  // The home that could read both sides is the one that publishes the join.
  await agree(b, a);
  const { entries } = await a.session.tree();
  expect(entries.flatMap((entry) => (entry.type === "file" ? [entry.hash] : [])).sort()).toEqual(
    [secret, edited].map(hashOf).sort(),
  );
  expect(read(b.dir, "f.js")).toBe(edited);
  expect(tracesIn(homes[1], [token("merge")])).toEqual([]);

  // Once both sides can be read, it is still a conflict without markers.
  await a.session.allow({ paths: ["f.js"] });
  await agree(a, b);
  await b.session.resolve({ path: "f.js", take: 2 });
  await agree(a, b);
  const second = hashOf(secret) < hashOf(edited) ? edited : secret;
  expect([read(a.dir, "f.js"), read(b.dir, "f.js")]).toEqual([second, second]);
  expect(paths((await a.session.tree()).entries)).toEqual(["f.js"]);
});

test("taking the secret out sends the file again, and a peer's concurrent edit merges by line", async () => {
  const [a, b] = await pair(two, { "f.js": code("1", "6"), gone: "x" });
  await pause(a, b);
  await a.session.patch({ files: { "f.js": { text: code(`key = "${token("out")}"`, "6") }, gone: null } });
  expect((await a.session.patch({ files: { "f.js": { text: code("key = env.KEY", "6") } } })).held).toBeUndefined();
  write(b.dir, { "f.js": code("1", "bob") });
  await agree(a, b);
  expect([read(a.dir, "f.js"), read(b.dir, "f.js")]).toEqual(Array(2).fill(code("key = env.KEY", "bob")));
});

test("a joiner's own secrets are held back, and each side keeps its own .env", async () => {
  const [ours, theirs] = [`A=${noise("host", 24)}\n`, `A=${noise("guest", 24)}\n`];
  const { session, dir, id } = await homes[0].start({ ".env": ours });
  const a = { home: homes[0], dir, session };
  const invite = await session.share({ holdBack: true });
  const b = await guest(homes[1], invite, { ".env": theirs, "own.txt": token("own"), "plain.txt": "plain" });
  expect(b.joined.session).toBe(id);
  expect(paths(b.joined.held)).toEqual(expect.arrayContaining([".env", "own.txt"]));
  await agree(a, b);
  write(b.dir, { ".env": `${theirs}B=1\n` });
  await agree(a, b);
  expect([read(a.dir, ".env"), read(b.dir, ".env")]).toEqual([ours, `${theirs}B=1\n`]);
  expect([existsSync(join(a.dir, "own.txt")), read(a.dir, "plain.txt")]).toEqual([false, "plain"]);
  expect(tracesIn(homes[0], [theirs.trim(), token("own")])).toEqual([]);
  expect(tracesIn(homes[1], [ours.trim()])).toEqual([]);
});

test("a forged claim takes nothing from a home that has the content, and gets nothing of another session", async () => {
  const hidden = `${noise("private", 30)}\n`;
  await homes[0].start({ "private.txt": hidden });
  const [a, b] = await pair(two, { withheld: "one\n", purged: "two\n" });
  const eve = await stockClient(a.invite);
  const claim = (kind: string, text: string) => opText(a.head, kind, { path: "x", hashes: [hashOf(text)] });
  eve.push(claim("content.withheld", "one\n"), claim("content.purged", "two\n"), claim("content.withheld", hidden));
  const last = eve.push(fileText(a.head, "bait", hidden));
  await soon(() => opIds(b.session)).toContain(last);
  await agree(a, b);
  await b.client.gc();
  for (const { session, dir } of [a, b]) {
    expect([read(dir, "withheld"), read(dir, "purged")]).toEqual(["one\n", "two\n"]);
    expect(await session.file("purged")).toHaveLength(4);
  }
  write(a.dir, { bait: `${hidden}edited\n` });
  await agree(a, b);
  expect(await fetchAs(a.invite, hashOf(hidden))).toBe(410);
  expect(tracesIn(homes[1], [hidden])).toEqual([]);
  expect(read((await guest(homes[2], a.invite)).dir, "withheld")).toBe("one\n");
});
