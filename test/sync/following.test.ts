import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, failure, paths, say, skipped } from "../support/chat.ts";
import { commitAll, git, read, shell, write } from "../support/files.ts";
import { eventually, expectAgreement, filesIn, guest, host, machine, meet, opIds, pair, soon } from "./machines.ts";

const homes = [machine(), machine()] as const;
const FILES = { a: "1", b: "2", c: "3", "d/e": "4" };

test("messages and edits reach the other folder with no command, and nothing echoes back", async () => {
  const [a, b] = await pair(homes, { gone: "x", kept: "y" });
  const known = await opIds(a.session);
  await say(b.session, "hello");
  await soon(() => chat(a.session)).toEqual(["hello"]);
  shell(a.dir, "rm gone; mkdir -p empty deep/er; echo hi > deep/er/new; ln -s kept link; chmod 755 kept");
  await soon(() => filesIn(b.dir)).toEqual(filesIn(a.dir));

  // This edit is captured only after the quiet time in which B would have echoed what it wrote.
  write(b.dir, { last: "z" });
  await soon(() => filesIn(a.dir)).toHaveProperty("last");
  await meet(a, b);
  const { ops } = await a.session.log({ all: true });
  const added = ops.filter(({ id }) => !known.includes(id)).map(({ kind, author }) => `${kind} ${author}`);
  expect(added).toEqual(["file.patched bob", "file.patched ada", "message.appended bob"]);
  expect((await b.session.show("HEAD")).body).toMatchObject({ changes: [{ path: "last" }] });
});

test("edits that are not captured yet are merged with a peer's, never overwritten", async () => {
  const [a, b] = await pair(homes, { f: "1\n2\n3\n4\n5\n", g: "base\n", h: "base\n" });
  write(b.dir, { f: "1\n2\n3\n4\nB\n", g: "bob\n", h: "kept\n" });
  await a.session.patch({ files: { f: { text: "A\n2\n3\n4\n5\n" }, g: { text: "ada\n" }, h: null } });
  await soon(() => read(a.dir, "f")).toBe("A\n2\n3\n4\nB\n");
  await eventually(() => expectAgreement(a, b));
  expect(
    read(b.dir, "g")
      .match(/^(ada|bob)$/gm)
      ?.sort(),
  ).toEqual(["ada", "bob"]);
  expect(read(b.dir, "h")).toBe("kept\n");
});

test("a folder does not follow during a lease, and does when it ends", async () => {
  const [a, b] = await pair(homes, { f: "old" });
  const { lease } = await b.session.lease();
  const { op } = await a.session.patch({ files: { f: { text: "new" } } });
  await a.session.sync();
  expect(await opIds(b.session)).toContain(op);
  await say(b.session, "during the tool");
  expect(read(b.dir, "f")).toBe("old");
  expect((await b.session.status()).warnings.join()).toContain("not in this folder yet");
  await b.session.release(lease);
  await soon(() => read(b.dir, "f")).toBe("new");
});

test("two checkouts on one daemon follow each other, and a write must name one", async () => {
  const a = await host(homes[0], { f: "1\n2\n3\n4\n5\n" });
  const b = await guest(homes[0], a.invite);
  write(a.dir, { f: "A\n2\n3\n4\n5\n" });
  write(b.dir, { f: "1\n2\n3\n4\nB\n" });
  await Promise.all([say(a.session, "a"), say(b.session, "b")]);
  await eventually(() => expectAgreement(a, b));
  expect(read(a.dir, "f")).toBe("A\n2\n3\n4\nB\n");
  expect((await chat(a.session)).sort()).toEqual(["a", "b"]);
  expect((await a.session.status()).peers).toEqual([]);
  expect((await failure(say(a.client.session(a.id), "where?"))).code).toBe("AMBIGUOUS_CHECKOUT");
});

test("sixteen agents appending at once on two daemons lose nothing, and each one's order is kept", async () => {
  const [a, b] = await pair(homes);
  const agents = Array.from({ length: 16 }, (_, index) => ({ name: `agent${index}`, ...(index % 2 ? a : b) }));
  const said = (name: string) => Array.from({ length: 8 }, (_, turn) => `${name}:${turn}`);
  await Promise.all(
    agents.map(async ({ name, session, dir }) => {
      for (const text of said(name)) {
        write(dir, { [name]: text });
        await say(session, text, name);
      }
    }),
  );
  await meet(a, b);
  const messages = await chat(a.session);
  for (const { name } of agents) {
    expect(messages.filter((text) => text.startsWith(`${name}:`))).toEqual(said(name));
    expect(read(a.dir, name)).toBe(`${name}:7`);
  }
  expect((await a.session.status()).conflicts).toEqual([]);
});

test("a path that cannot be written is skipped, stays in the tree, and is written once it can be", async () => {
  const [a, b] = await pair(homes, { "locked/f": "old", open: "old" });
  shell(b.dir, "mkfifo pipe; chmod 555 locked");
  write(a.dir, { "locked/f": "new", "locked/g": "new", pipe: "a file", open: "new" });
  await a.session.sync();
  expect(read(b.dir, "open")).toBe("new");
  await b.session.sync();
  expect(await skipped(b.session)).toEqual(["locked/f", "locked/g", "pipe"]);
  expect(await paths(b.session)).toEqual(["locked/f", "locked/g", "open", "pipe"]);

  shell(b.dir, "chmod 755 locked");
  await b.session.sync();
  expect(await skipped(b.session)).toEqual(["pipe"]);
  expect((await b.session.sync()).skipped).toMatchObject([{ path: "pipe" }]);
  write(b.dir, { pipe: null });
  await soon(() => filesIn(b.dir)).toEqual(filesIn(a.dir));
  expect(read(a.dir, "pipe")).toBe("a file");
  expect(await skipped(b.session)).toEqual([]);
});

test("editing a file that could not be updated does not take back the peer's edit", async () => {
  const [a, b] = await pair(homes, { "locked/f": "1\n2\n3\n4\n5\n" });
  chmodSync(join(b.dir, "locked"), 0o555);
  write(a.dir, { "locked/f": "A\n2\n3\n4\n5\n" });
  await a.session.sync();
  write(b.dir, { "locked/f": "1\n2\n3\n4\nB\n" });
  await b.session.sync();
  expect(read(a.dir, "locked/f")).toBe("A\n2\n3\n4\nB\n");
  chmodSync(join(b.dir, "locked"), 0o755);
  await meet(b, a);
});

test("a peer's file never overwrites an ignored one", async () => {
  const [a, b] = await pair(homes, { f: "x" });
  commitAll(b.dir);
  write(b.dir, { ".git/info/exclude": ".env\n", ".env": "secret" });
  write(a.dir, { ".env": "example" });
  await a.session.sync();
  await b.session.sync();
  expect([read(a.dir, ".env"), read(b.dir, ".env")]).toEqual(["example", "secret"]);
  expect(await skipped(b.session)).toEqual([".env"]);
});

test.each([
  ["switches git branch", "git moved from main to other", (dir: string) => git(dir, "switch", "other")],
  ["wipes its folder", "lost most of its files", (dir: string) => shell(dir, "rm -r a b c d")],
])("when one side %s, the other's folder is unchanged until `sync`", async (_, reason, change) => {
  const dir = homes[0].folder({ ...FILES, a: "on the other branch" });
  commitAll(dir);
  git(dir, "branch", "other");
  write(dir, FILES);
  commitAll(dir);
  const a = await host(homes[0], {}, dir);
  const b = await guest(homes[1], a.invite);
  const before = filesIn(b.dir);
  change(a.dir);
  await say(a.session, "held too");
  expect((await a.session.status()).paused).toContain(reason);

  await soon(async () => (await b.session.status()).peers).toMatchObject([{ state: "paused" }]);
  await b.session.sync();
  expect((await failure(a.client.join({ url: a.invite.url, dir: a.home.folder() }))).code).toBe("PAUSED");
  await b.session.sync();
  expect(filesIn(b.dir)).toEqual(before);
  expect(await chat(b.session)).toEqual([]);
  await meet(a, b);
  expect(filesIn(b.dir)).not.toEqual(before);
});

test("joining again in a folder that was deleted brings its files back, and deletes nobody's", async () => {
  const [a, b] = await pair(homes, FILES);
  const before = filesIn(a.dir);
  write(b.dir, { ".": null });
  expect(existsSync(b.dir)).toBe(false);
  await b.client.join({ url: a.invite.url, dir: b.dir });
  await meet(a, b);
  expect(filesIn(a.dir)).toEqual(before);
});

test("joining again does not publish the loss of most of a folder", async () => {
  const [a, b] = await pair(homes, FILES);
  shell(b.dir, "rm a b c");
  expect((await failure(b.client.join({ url: a.invite.url, dir: b.dir }))).code).toBe("PAUSED");
  await a.session.sync();
  expect(readdirSync(a.dir)).toEqual(["a", "b", "c", "d"]);
});

test("a shared folder serves only its session, until it is private again", async () => {
  const earlier = await homes[0].start({ f: "x" });
  const a = await host(homes[0], {}, earlier.dir);
  expect(await a.client.init({ dir: a.dir })).toMatchObject({ session: a.id, shared: true });
  await earlier.session.context();
  expect((await a.client.session("current", { cwd: a.dir }).status()).session).toBe(a.id);
  const other = await host(homes[1]);
  for (const call of [
    () => say(earlier.session, "private"),
    () => earlier.session.rewind({ to: earlier.head }),
    () => earlier.session.share(),
    () => a.client.join({ url: other.invite.url, dir: a.dir }),
  ])
    expect((await failure(call())).code).toBe("FOLDER_SHARED");

  expect(await a.session.revoke(a.invite.id)).toMatchObject({ shared: false });
  await say(earlier.session, "private");
});
