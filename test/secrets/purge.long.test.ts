import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, failure, paths, say, skipped } from "../support/chat.ts";
import { commitAll, git, read, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { noise } from "../support/secrets.ts";
import { guest, machine, pair, pause, soon } from "../sync/machines.ts";
import { tracesIn } from "./traces.ts";

const homes = [machine(), machine()] as const;
const [home] = homes;
const PURGED = expect.stringContaining("was purged from this store");
/** No compression can hide one, and the detector takes none for a secret. */
const mark = (seed: string) => noise(seed, 40);

test("a purge leaves no byte of any version in the home, wherever it was kept, and spares all else", async () => {
  const marks = ["dense", "delta", "quick", "loose", "other session", "only seen", "chunk", "edited chunk"].map(mark);
  const [dense, delta, quick, loose, other, seen, chunk, edited] = marks;
  const padding = "a line that all versions have\n".repeat(80);
  const shared = new Random(1).bytes(600_000);
  const large = (text?: string) => Buffer.concat([shared, Buffer.from(`${text}`), new Random(2).bytes(50_000)]);
  const { client, session, dir } = await home.start({
    "keys/a": `${padding}${dense}`,
    "keys/dump": large(chunk),
    "public.bin": shared,
    "neighbour.txt": padding,
  });
  const first = await say(session, "one");
  write(dir, { "keys/a": `${padding}${delta}` });
  await session.checkpoint();
  await client.gc({ full: true });
  // Enough for a capture to write packs.
  write(dir, { "bulk.bin": new Random(3).bytes(5_000_000), "keys/z": `${quick}`, "keys/dump": large(edited) });
  await session.checkpoint({ scan: true });
  write(dir, { "keys/a": `${loose}`, "copy.txt": `${loose}` });
  await session.addGuard({ name: "cat", command: ["cat", "keys/a"], onCheckpoint: true });
  await session.checkpoint({ label: "guarded" });
  await session.bisect(
    { good: first, bad: "HEAD", command: ["sh", "-c", "cat keys/a; test ! -e copy.txt"] },
    { idempotencyKey: "bisect" },
  );
  const second = client.session((await client.init({ dir })).session);
  write(dir, { "keys/a": `${other}` });
  await second.checkpoint();
  write(dir, { "keys/a": `${seen}` });
  await session.status();
  await client.init({ dir: home.folder({ elsewhere: `${loose}` }) });

  const before = snapshot(dir);
  const preview = await session.purge({ path: "keys", dryRun: true });
  expect(preview).toMatchObject({ versions: 7, copies: ["copy.txt", "elsewhere"], sessions: { length: 3 } });
  expect(new Set(tracesIn(home, marks).map((trace) => trace.split(": ")[1]))).toEqual(new Set(marks));
  const purged = await session.purge({ path: "keys" });
  expect(purged).toMatchObject({ ...preview, dryRun: false, kept: expect.any(Number) });
  expect(purged.kept).toBeGreaterThan(0);
  expect(tracesIn(home, marks)).toEqual([]);

  await session.checkpoint({ scan: true });
  for (const mode of [{}, { rebuild: true }, { repair: true }])
    expect(await client.verify(mode)).toMatchObject({ ok: true, problems: [] });
  expect((await client.gc({ full: true })).problems).toEqual([]);
  await home.stop();
  const again = (await home.connect()).session(session.id);
  await again.checkpoint();
  expect(tracesIn(home, marks)).toEqual([]);
  expect(snapshot(dir)).toEqual(before);
  expect(Buffer.from(await again.file("public.bin", { at: first })).equals(shared)).toBe(true);
  expect(await skipped(again)).toEqual(["copy.txt", "keys/a", "keys/dump", "keys/z"]);
});

/** A git repository whose `secret` had two versions, and was then deleted and purged. */
async function purgedHistory(seed: string) {
  const dir = home.folder({ "a.txt": "1\n" });
  commitAll(dir);
  const { client, session, id } = await home.start({}, dir);
  write(dir, { secret: `${mark(seed)}\nkept\n` });
  const one = await say(session, "one");
  write(dir, { secret: `${mark(`${seed}2`)}\nkept\n`, "a.txt": "2\n" });
  const two = await say(session, "two");
  write(dir, { secret: null });
  const three = await say(session, "three");
  expect(await session.purge({ path: join(dir, "secret") })).toMatchObject({ versions: 2, onDisk: [] });
  return { client, session: client.session(id, { checkout: dir }), dir, one, two, three };
}

test("a rewind to a purged file moves all else, and never records the file as deleted", async () => {
  const { session, dir, one } = await purgedHistory("rewind");
  expect(await session.rewind({ to: one })).toMatchObject({ skipped: [{ path: "secret", reason: PURGED }] });
  expect([await chat(session), read(dir, "a.txt"), existsSync(join(dir, "secret"))]).toEqual([["one"], "1\n", false]);
  expect(await session.checkpoint({ scan: true })).toMatchObject({ changed: [], skipped: [{ reason: PURGED }] });
  expect(await paths(session)).toEqual(["a.txt", "secret"]);
  await session.undo();
  expect([await paths(session), await skipped(session)]).toEqual([["a.txt"], []]);
  await session.redo();

  write(dir, { secret: "new\nkept\n" });
  await session.checkpoint();
  expect(await session.status()).toMatchObject({ conflicts: [], skipped: [] });
  expect(await session.blame({ path: "secret" })).toMatchObject({
    lines: { length: 2 },
    warnings: [expect.stringContaining("purged")],
  });
});

test("every reader of a point names the gap", async () => {
  const { client, session, dir, one, two } = await purgedHistory("read");
  const gap = { code: "CONTENT_ABSENT", message: expect.stringMatching(/secret.*purged/) };
  const { entries } = await session.tree({ at: one });
  expect(entries).toMatchObject([{ path: "a.txt" }, { path: "secret", absent: "purged" }]);
  expect(await failure(session.file("secret", { at: one }))).toMatchObject(gap);
  expect(await failure(session.blame({ path: "secret", at: two }))).toMatchObject(gap);

  const copy = home.folder();
  expect(await session.materialize({ at: one, dir: copy })).toMatchObject({ files: 1, skipped: [{ reason: PURGED }] });
  const { diff, files } = await session.diff({ from: one, to: two });
  expect(files).toMatchObject([{ path: "a.txt" }, { path: "secret", status: "modified", absent: "purged" }]);
  expect(diff).toContain("# secret differs, but its content was purged");
  writeFileSync(join(home.root, "patch"), diff);
  git(copy, "apply", join(home.root, "patch"));
  expect(snapshot(copy)).toEqual({ "a.txt": "644 2\n" });

  const exported = await session.gitExport({ name: "out", at: two });
  expect(exported.warnings).toEqual([expect.stringMatching(/purged.*: secret\./)]);
  expect(git(dir, "show", "out:a.txt")).toBe("2\n");

  const worktree = await session.addWorktree({ name: "old", from: two });
  expect([worktree.skipped, readdirSync(worktree.dir)]).toMatchObject([[{ reason: PURGED }], ["a.txt"]]);
  const there = client.session(session.id, { checkout: worktree.dir });
  write(worktree.dir, { "b.txt": "b\n" });
  expect((await there.checkpoint()).changed).toEqual([{ path: "b.txt", status: "added" }]);
  await session.merge({ from: "agent/old" });
  expect(await paths(session)).toEqual(["a.txt", "b.txt"]);

  const file = join(home.root, "purged.respool");
  expect(await session.archive({ file })).toMatchObject({ absent: 2 });
  const other = await homes[1].connect();
  await other.restore({ file, dir: homes[1].folder() });
  expect((await failure(other.session(session.id).file("secret", { at: one }))).code).toBe("CONTENT_ABSENT");
  expect(await other.verify()).toMatchObject({ ok: true });
});

test("the file on disk is never overwritten or captured until the user says so, and its return is reported", async () => {
  const { session, dir, head } = await home.start({ secret: "public\n" });
  write(dir, { secret: mark("disk") });
  await session.checkpoint();
  expect((await session.purge({ path: "secret" })).onDisk).toEqual([join(dir, "secret")]);
  await session.rewind({ to: head });
  await session.undo();
  write(dir, { secret: `${mark("disk")} edited` });
  expect(await session.checkpoint()).toMatchObject({ changed: [], skipped: [{ path: "secret" }] });
  expect([read(dir, "secret"), tracesIn(home, [mark("disk")])]).toEqual([`${mark("disk")} edited`, []]);

  write(dir, { copy: mark("disk"), ".respoolignore": "!/secret\n" });
  const warnings = [expect.stringContaining("is in the store again")];
  expect(await session.checkpoint()).toMatchObject({ changed: { length: 3 }, warnings });
  expect(await session.status()).toMatchObject({ warnings });
  expect((await session.purge({ path: "secret", dryRun: true })).warnings).toEqual([
    expect.stringContaining("`!` rule"),
  ]);
  await session.purge({ path: "copy" });
  expect((await session.status()).warnings).toEqual([]);
  expect((await failure(session.purge({ path: "never" }))).code).toBe("NOT_FOUND");
});

test("a peer keeps its copy and does not send it back, and a newcomer does not wait for it", async () => {
  const lines = (first: string, last: string) => `${first}\n2\n3\n${mark("peer")}\n5\n${last}\n`;
  const [a, b] = await pair(homes, { data: lines("1", "6"), "a.txt": "a" });
  const start = (await a.session.checkpoint()).op;
  await pause(a, b);
  write(a.dir, { data: null });
  await a.session.checkpoint();
  expect((await a.session.purge({ path: "data" })).shared).toEqual([a.id]);
  await b.session.patch({ files: { renamed: { text: lines("1", "6") }, data: null } });
  for (const { session } of [a, b, a]) await session.sync();
  const [ours, theirs] = [await a.session.status(), await b.session.status()];
  expect([ours.head, ours.skipped, theirs.skipped]).toMatchObject([theirs.head, [{ reason: PURGED }], []]);
  expect(read(b.dir, "renamed")).toBe(lines("1", "6"));
  await b.session.rewind({ to: start });
  expect(read(b.dir, "data")).toBe(lines("1", "6"));
  await soon(() => skipped(a.session)).toEqual(["data"]);
  expect(await a.client.verify({ repair: true })).toMatchObject({ ok: true });
  expect(tracesIn(home, [mark("peer")])).toEqual([]);

  const c = await guest(new TestHome(), a.invite);
  expect([c.joined.skipped, readdirSync(c.dir)]).toMatchObject([[{ path: "data" }], ["a.txt"]]);
});

test("a purge changes neither which session a folder uses, nor when each was active", async () => {
  const { client, session, dir } = await home.start({ secret: mark("order") });
  await home.start({}, dir);
  write(dir, { secret: null });
  const latest = await home.start({}, dir);
  const listing = async () => (await client.sessions({ cwd: dir })).sessions.map(({ id, active }) => [id, active]);
  const before = await listing();
  expect((await session.purge({ path: "secret" })).sessions).toHaveLength(2);
  expect(await listing()).toEqual(before);
  expect((await client.session("current", { cwd: dir }).status()).session).toBe(latest.id);
});

test("a worktree is not removed while it has a purged file, whose only bytes those may be", async () => {
  const { session, dir } = await home.start({ secret: mark("worktree"), "a.txt": "a" });
  const worktree = await session.addWorktree({ name: "one" });
  await session.purge({ path: "secret" });
  write(dir, { secret: null });
  expect(await failure(session.removeWorktree("one"))).toMatchObject({
    code: "UNCAPTURED_FILES",
    message: expect.stringMatching(/: secret\.$/),
  });
  expect([read(worktree.dir, "secret"), tracesIn(home, [mark("worktree")])]).toEqual([mark("worktree"), []]);
  expect(await session.removeWorktree("one", { force: true })).toMatchObject({ deleted: ["secret"], left: false });
});

test("a read-only peer still syncs after a purge of its own", async () => {
  const { session } = await home.start({ data: mark("watcher") });
  const b = await guest(homes[1], await session.share({ readOnly: true }));
  await b.session.purge({ path: "data" });
  expect((await b.session.sync()).peers).toMatchObject([{ lacks: 0 }]);
});
