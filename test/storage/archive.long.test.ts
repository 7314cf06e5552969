import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { brotliDecompressSync } from "node:zlib";
import type { SessionClient } from "@respool/client";
import * as use from "@respool/engine";
import { hashOf } from "@respool/model";
import { Work } from "@respool/store";
import { expect, test } from "vitest";
import { readRecords } from "../../packages/engine/src/storage/archive-file.ts";
import { chat, failure, say } from "../support/chat.ts";
import { read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { expectAgreement, guest, host, machine, meet, pause, soon } from "../sync/machines.ts";
import { openHome } from "./open-home.ts";
import { filledTables } from "./rows.ts";

const [here, there] = [machine(), machine()];
const PRELOAD = fileURLToPath(new URL("kill-preload.mjs", import.meta.url));

/** Every op with its tree and its conversation, and every branch. */
async function everything(session: SessionClient) {
  const { ops } = await session.log({ all: true, limit: 1000 });
  const points = ops.map(async ({ id: at }) => [await session.tree({ at }), await session.context({ at })]);
  const branches = (await session.branches()).branches.map(({ name, head }) => ({ name, head }));
  return { ops, points: await Promise.all(points), branches };
}

const newFile = (name = "archive") => join(here.folder(), name);

test("a shared session with joins, branches, labels and conflicts comes back the same, with no token in its file", async () => {
  const large = randomBytes(700_000);
  const a = await host(here, { "a.txt": "base\n", "large.bin": large, empty: "" });
  const b = await guest(there, a.invite);
  symlinkSync("a.txt", join(a.dir, "link"));
  await a.session.checkpoint({ label: "early" });
  await say(a.session, "long ".repeat(2000));
  await a.session.branch({ name: "side" });
  await a.session.protect({ target: "side" });
  await meet(a, b);
  await pause(a, b);
  write(a.dir, { "a.txt": "ada\n", "large.bin": large.fill(0, 1000, 5000) });
  write(b.dir, { "a.txt": "bob\n" });
  await meet(a, b);
  await a.session.rewind({ to: "early" });
  await a.session.undo();
  await meet(a, b);
  const [before, files, file] = [await everything(a.session), snapshot(a.dir), newFile()];

  expect((await failure(a.session.archive({ file, remove: true }))).code).toBe("SESSION_IN_USE");
  const archived = await a.session.archive({ file, remove: true, force: true });
  expect(archived).toMatchObject({ ops: before.ops.length, bytes: statSync(file).size, removed: { id: a.id } });
  // The two versions of the large file share their chunks.
  expect(archived.bytes).toBeLessThan(900_000);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const token = new URL(a.invite.url).searchParams.get("token") ?? "";
  let inside = readFileSync(file, "latin1");
  for await (const { kind, data } of readRecords(file, new Work()))
    if (kind === "B") inside += brotliDecompressSync(data).toString("latin1");
  expect([token, hashOf(token), "early"].map((text) => inside.includes(text))).toEqual([false, false, true]);

  for (const home of [new TestHome(), here]) {
    const [client, dir] = [await home.connect(), join(home.folder(), "new")];
    expect(await client.restore({ file, dir })).toMatchObject({ session: a.id, created: true, differing: 0 });
    expect(await client.restore({ file, dir })).toMatchObject({ created: false, added: 0 });
    const session = client.session(a.id);
    expect(await everything(session)).toEqual(before);
    expect(snapshot(dir)).toEqual(files);
    expect(await session.status()).toMatchObject({ shared: false, conflicts: [{ path: "a.txt" }], changed: [] });
    expect((await failure(session.deleteBranch("side"))).code).toBe("PROTECTED");
    expect((await client.verify({ rebuild: true })).problems).toEqual([]);
    if (home !== here) continue;

    // Its documents were made anew, and still merge with those of a peer that kept the session.
    await say(b.session, "meanwhile");
    await client.join({ url: (await b.session.share()).url, dir });
    await expectAgreement({ home, dir, session }, b);
    await session.rewind({ to: "early" });
    expect(read(dir, "a.txt")).toBe("base\n");
  }
});

test("a join that was only handed out stays usable", async () => {
  const a = await host(here, { a: "1", b: "1" });
  const b = await guest(there, a.invite);
  await a.session.branch({ name: "side" });
  await meet(a, b);
  await pause(a, b);
  for (const [{ client }, name] of [
    [a, "a"],
    [b, "b"],
  ] as const)
    await client.session(a.id, { branch: "side" }).patch({ files: { [name]: { text: "2" } } });
  await a.session.sync();
  await b.session.sync({ pause: false });
  const { id: draft, kind } = await a.session.show("side");
  expect(kind).toBe("branch.joined");
  const [tree, file] = [await a.session.tree({ at: draft }), newFile()];

  await a.session.archive({ file, remove: true, force: true });
  await a.client.restore({ file });
  expect(await a.client.session(a.id).tree({ at: draft })).toEqual(tree);
});

test("a newer archive adds what is missing, and a folder with files keeps them", async () => {
  const { session, dir, id } = await here.start({ a: "1" });
  const [older, newer, client] = [newFile(), newFile(), await there.connect()];
  await session.archive({ file: older });
  write(dir, { a: "2" });
  await say(session, "later");
  await session.archive({ file: newer });
  await client.restore({ file: older });

  const mine = there.folder({ a: "mine", b: "mine" });
  const { added, differing, head } = await client.restore({ file: newer, dir: mine });
  expect([added, differing, read(mine, "a")]).toEqual([2, 2, "mine"]);
  expect((await client.restore({ file: older })).added).toBe(0);
  await client.session(id).rewind({ to: head, before: true });
  expect([readdirSync(mine), read(mine, "a"), await chat(client.session(id))]).toEqual([["a"], "2", ["later"]]);

  // A second folder's own files would now go to the first, and to any peers.
  const restoreOver = () => failure(client.restore({ file: newer, dir: there.folder({ secret: "mine" }) }));
  expect(await restoreOver()).toMatchObject({ code: "IN_THE_WAY", message: expect.stringContaining(mine) });
  await client.session(id).share();
  expect((await restoreOver()).message).toContain("peers");
  expect((await client.session(id).log({ limit: 1 })).ops).toMatchObject([{ kind: "session.rewound" }]);
  expect((await failure(client.restore({ file: newer, dir: newer }))).code).toBe("BAD_PATH");
});

test("an archive replaces no file unasked, and one that cannot be written removes nothing", async () => {
  const { session, id, client, dir } = await here.start({ a: "1" });
  const file = newFile();
  writeFileSync(file, "precious");
  const code = async (file: string) => (await failure(session.archive({ file, remove: true }))).code;
  expect(await code(file)).toBe("IN_THE_WAY");
  expect(await code(join(file, "..", "missing", "archive"))).toBe("WRITE_FAILED");
  expect(await code(here.folder())).toBe("BAD_PATH");
  expect(await code(join(here.home, "store.db"))).toBe("BAD_PATH");
  expect(await code(join(dir, "archive"))).toBe("BAD_PATH");
  expect(readFileSync(file, "utf8")).toBe("precious");

  await session.archive({ file, overwrite: true });
  expect(readdirSync(join(file, ".."))).toEqual(["archive"]);
  expect(await client.restore({ file })).toMatchObject({ session: id, created: false });
});

test("a session that grows while it is archived is not removed", async () => {
  const { call, scopeOf, start, names } = await openHome();
  const [id, file] = [await start("busy"), newFile()];
  const archiving = use.archiveSession(scopeOf(id), call, { file, remove: true });
  await setImmediate();
  await use.append(scopeOf(id), call, { role: "user", content: "meanwhile" });
  await expect(archiving).rejects.toMatchObject({ code: "SESSION_IN_USE", message: expect.stringContaining("grew") });
  expect(names()).toEqual(["busy"]);
});

test("a bad file, or a kill, leaves no half session", async () => {
  const { session, dir } = await here.start();
  for (let n = 0; n < 70; n++) await say(session, `${n}`);
  write(dir, { "large.bin": randomBytes(5_500_000) });
  await session.checkpoint();
  const file = newFile("fatal");
  await session.archive({ file });
  const good = readFileSync(file);
  const flipped = (at: number) => Buffer.from(good).fill((good[at] ?? 0) ^ 1, at, at + 1);
  /** With a checksum that fits, so that only what is inside can give it away. */
  const resealed = (bytes: Buffer) => {
    const sum = createHash("sha256").update(bytes.subarray(0, -37)).digest();
    return Buffer.concat([bytes.subarray(0, -32), sum]);
  };
  const otherPoints = good.toString("latin1").replace(/"points":"\w+"/, `"points":"${"0".repeat(64)}"`);
  const cases: [Buffer | string, string, RegExp][] = [
    ["", "BAD_ARCHIVE", /not a Respool archive/],
    ['{"type":"user"}\n', "BAD_ARCHIVE", /not a Respool archive/],
    ["respool archive 2\nanything", "UPGRADE_NEEDED", /format 2/],
    [good.subarray(0, 1_500_000), "BAD_ARCHIVE", /cut short/],
    [good.subarray(0, -37), "BAD_ARCHIVE", /cut short/],
    [Buffer.concat([good, Buffer.from("more")]), "BAD_ARCHIVE", /follows its end/],
    [flipped(2_000_000), "BAD_ARCHIVE", /damaged/],
    [resealed(flipped(2_000_000)), "BAD_ARCHIVE", /damaged/],
    [resealed(Buffer.from(otherPoints, "latin1")), "BAD_ARCHIVE", /do not give the points/],
  ];

  const own = new TestHome();
  const client = await own.connect({ node: ["--import", PRELOAD] });
  const [bad, target] = [newFile(), join(own.root, "target")];
  for (const [content, code, message] of cases) {
    writeFileSync(bad, content);
    expect(await failure(client.restore({ file: bad, dir: target }))).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  }
  for (const notAFile of [own.root, target])
    expect((await failure(client.restore({ file: notAFile }))).code).toBe("BAD_PATH");
  expect(existsSync(target)).toBe(false);
  await soon(() => filledTables(own)).toEqual([]);

  expect((await failure(client.restore({ file }))).code).toBe("DAEMON_UNREACHABLE");
  await own.ended();
  expect(filledTables(own)).toContain("ops");
  const restarted = await own.connect();
  expect((await restarted.sessions()).sessions).toEqual([]);
  await soon(() => filledTables(own)).toEqual([]);
  expect(await restarted.restore({ file, dir: target })).toMatchObject({ created: true });
  expect(snapshot(target)).toEqual(snapshot(dir));
});
