import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { chat, failure, paths, say, skipped } from "../support/chat.ts";
import { read, shell, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { refusal } from "../support/refusal.ts";

const home = new TestHome(undefined, afterAll);

test("undo brings back an edit that was never captured, and the later messages", async () => {
  const { dir, session } = await home.start({ a: "1" });
  const first = await say(session, "one");
  await say(session, "two");
  write(dir, { a: "2" });

  await session.rewind({ to: first });
  expect([read(dir, "a"), await chat(session)]).toEqual(["1", ["one"]]);
  await session.undo();
  expect([read(dir, "a"), await chat(session)]).toEqual(["2", ["one", "two"]]);
});

test("a rewind takes back a shell's delete, edit, rename, create, chmod and swaps of files and folders", async () => {
  const files = { gone: "1", edited: "2", moved: "3", script: "4", file: "5", "folder/deep/x": "6", "from/y": "7" };
  const { dir, session, head } = await home.start(files);
  const before = snapshot(dir);
  shell(
    dir,
    `rm gone; echo more >> edited; mv moved renamed; mkdir -p new/deep; echo 8 > new/deep/z; chmod 751 script
     rm file; mkdir file; echo 9 > file/inner; rm -r folder; echo 10 > folder; mv from to; ln -s edited link`,
  );
  const after = snapshot(dir);

  await session.rewind({ to: head });
  expect(snapshot(dir)).toEqual(before);
  expect((await session.status()).changed).toEqual([]);
  await session.undo();
  expect(snapshot(dir)).toEqual(after);
});

test("with an unwritable folder neither chat nor files move, and the error names the path", async () => {
  const { dir, session, head } = await home.start({ a: "1", "sub/b": "1" });
  write(dir, { a: "2", "sub/b": "2" });
  await say(session, "later");
  shell(dir, "chmod 555 sub");

  const error = await refusal({ dir, session }, "WRITE_FAILED", () => session.rewind({ to: head }));
  expect(error.message).toContain("sub/b");
  shell(dir, "chmod 755 sub");
  await session.rewind({ to: head });
  expect([read(dir, "a"), read(dir, "sub/b"), await chat(session)]).toEqual(["1", "1", []]);
});

test("a denial that comes after files were removed puts them back", async () => {
  const { dir, session, head } = await home.start({ "locked/kept": "1" });
  write(dir, { a: "2", "locked/new/b": "2" });
  await say(session, "later");
  shell(dir, "chmod 555 locked");
  const error = await refusal({ dir, session }, "WRITE_FAILED", () => session.rewind({ to: head }));
  expect(error.message).toContain("locked/new");
});

test("PNG, UTF-16, GBK, a BOM, CRLF and a missing final newline come back byte for byte", async () => {
  const files = {
    "a.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"),
    "utf16.txt": Buffer.from("\ufeffhéllo\r\n", "utf16le"),
    "gbk.txt": Buffer.from("d7cac1cf0a", "hex"),
    "bom.txt": Buffer.from("\ufeffhello\n"),
    "crlf.txt": Buffer.from("a\r\nb\r\n"),
    "open.txt": Buffer.from("a\nb"),
    "empty.txt": Buffer.alloc(0),
  };
  const { dir, session, head } = await home.start(files);
  for (const path of Object.keys(files)) fs.appendFileSync(join(dir, path), "\n");
  await session.rewind({ to: head });
  for (const [path, bytes] of Object.entries(files)) expect(fs.readFileSync(join(dir, path))).toEqual(bytes);
});

test("a symlink that leaves the folder is replaced, and never written through", async () => {
  const outside = home.folder({ target: "outside", "folder/x": "outside" });
  const { dir, session, head } = await home.start({ f: "file", "d/x": "inside" });
  const before = [snapshot(dir), snapshot(outside)];
  shell(dir, `rm -r f d; ln -s '${outside}/target' f; ln -s '${outside}/folder' d`);
  await session.checkpoint();
  expect(await paths(session)).toEqual(["d", "f"]);

  await session.rewind({ to: head });
  expect([snapshot(dir), snapshot(outside)]).toEqual(before);
});

test("files that do not differ keep their inode and mtime", async () => {
  const names = Array.from({ length: 100 }, (_, index) => `d${index % 7}/f${index}`);
  const { dir, session, head } = await home.start(Object.fromEntries(names.map((name) => [name, name])));
  const [edited = "", ...others] = names;
  const stats = () => others.map((name) => fs.statSync(join(dir, name))).map(({ ino, mtimeMs }) => [ino, mtimeMs]);
  const before = stats();
  write(dir, { [edited]: "edited" });

  expect((await session.rewind({ to: head })).changed).toEqual([{ path: edited, status: "modified" }]);
  expect(read(dir, edited)).toBe(edited);
  expect(stats()).toEqual(before);
});

test("unusual names all revert, and one that is not UTF-8 is skipped with a notice", async () => {
  const names = ["資料.txt", "app/[id]/p.ts", "-x", "caf\u00e9", "cafe\u0301", "a\nb", "a\\b", " ", "__proto__", "..."];
  const dir = home.folder(Object.fromEntries(names.map((name) => [name, name])));
  const garbled = Buffer.concat([Buffer.from(`${dir}/`), Buffer.from("6eff", "hex")]);
  fs.writeFileSync(garbled, "1");
  const { session, head } = await home.start({}, dir);
  for (const name of names) write(dir, { [name]: "edited" });
  fs.writeFileSync(garbled, "2");

  const reply = await session.rewind({ to: head });
  expect(names.map((name) => read(dir, name))).toEqual(names);
  expect(reply.skipped).toEqual([{ path: "n\ufffd", reason: "its name is not UTF-8" }]);
  expect(fs.readFileSync(garbled, "utf8")).toBe("2");
  fs.rmSync(garbled);
  expect(await skipped(session)).toEqual([]);
});

test("empty folders come and go like files", async () => {
  const { dir, session } = await home.start({ "full/x": "1" });
  const points = [];
  for (const script of ["mkdir -p a/b/c empty", "rm full/x; touch empty/y", "rmdir a/b/c", "rm -r a full; touch a"]) {
    shell(dir, script);
    points.push({ to: await say(session, script), files: snapshot(dir) });
    expect(await paths(session)).toEqual(Object.keys(snapshot(dir)).sort());
  }
  for (const { to, files } of [...points, ...points.toReversed()]) {
    await session.rewind({ to });
    expect(snapshot(dir)).toEqual(files);
  }
});

test("a large file comes back whole, and a small edit to it stores little", async () => {
  const home = new TestHome();
  const random = new Random(1);
  const first = random.bytes(6_000_000);
  const second = Buffer.concat([first.subarray(0, 2_500_000), random.bytes(4096), first.subarray(2_500_000)]);
  const storeSize = () => home.stop().then(() => home.storeBytes());
  const { dir, id, head } = await home.start({ big: first });
  const size = await storeSize();

  const session = (await home.connect()).session(id);
  write(dir, { big: second });
  await session.rewind({ to: head });
  expect(fs.readFileSync(join(dir, "big")).equals(first)).toBe(true);
  await session.undo();
  expect(fs.readFileSync(join(dir, "big")).equals(second)).toBe(true);
  expect((await storeSize()) - size).toBeLessThan(400_000);
});

test("materializing into a folder that has files is refused, and changes nothing", async () => {
  const { session } = await home.start({ a: "1" });
  const dir = home.folder({ ".hidden": "mine" });
  await refusal({ dir, session }, "FOLDER_NOT_EMPTY", () => session.materialize({ at: "HEAD", dir }));
});

test("a name too long for the disk is refused, and the checkout works on", async () => {
  const { dir, session } = await home.start({ a: "1" });
  const before = snapshot(dir);
  const long = "x".repeat(300);
  for (const path of [long, `new/${long}`, `new/${long}/inner`]) {
    const error = await failure(session.patch({ files: { a: { text: "2" }, [path]: { text: "2" } } }));
    expect(error.message).toMatch(/^Cannot write .*too long/);
    expect(snapshot(dir)).toEqual(before);
    expect((await session.checkpoint()).changed).toEqual([]);
  }
});
