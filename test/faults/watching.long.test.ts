import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { chat, failure, paths, say } from "../support/chat.ts";
import { read, shell, snapshot, write } from "../support/files.ts";
import { TestHome } from "../support/home.ts";

const home = new TestHome(undefined, afterAll);

test("50,000 files made at once are all captured, though the watcher's queue overflows", async () => {
  const { client, dir, session } = await home.start({ last: "1" });
  const { pid } = await client.health();
  process.kill(pid, "SIGSTOP");
  try {
    for (let index = 0; index < 50_000; index++) fs.writeFileSync(join(dir, `f${index}`), "");
    write(dir, { last: "2" });
  } finally {
    process.kill(pid, "SIGCONT");
  }
  expect((await session.checkpoint()).changed).toHaveLength(50_001);
  expect(await paths(session)).toHaveLength(50_001);
});

test("edits are still seen in folders that were renamed, swapped or made again", async () => {
  const { dir, session } = await home.start({ "a/deep/x": "1", "b/deep/x": "2", "c/x": "3" });
  shell(dir, "mv a t; mv b a; mv t b; rm -r c; mkdir c; echo 4 > c/x");
  await session.checkpoint();
  for (const path of ["a/deep/x", "b/deep/x", "c/x"]) {
    write(dir, { [path]: "edited" });
    expect((await session.checkpoint()).changed).toEqual([{ path, status: "modified" }]);
  }
});

test("a scan finds an edit made through a hard link from outside", async () => {
  const { dir, session } = await home.start({ a: "1" });
  const outside = home.folder();
  shell(outside, `ln '${dir}/a' link; printf 2 > link`);
  expect((await session.checkpoint({ scan: true })).changed).toEqual([{ path: "a", status: "modified" }]);
});

test("a rewind stores an edit that the watcher missed before it overwrites the file", async () => {
  const { dir, session, head } = await home.start({ a: "1" });
  write(dir, { a: "2" });
  await session.checkpoint();
  const outside = home.folder();
  shell(outside, `ln '${dir}/a' link; printf 3 > link`);

  await session.rewind({ to: head });
  expect([read(dir, "a"), read(outside, "link")]).toEqual(["1", "3"]);
  await session.undo();
  expect(read(dir, "a")).toBe("3");
});

test("an edit to a file with several names in the checkout is captured under each", async () => {
  const { dir, session } = await home.start({ "one/a": "1" });
  shell(dir, "ln one/a b");
  const { op: to } = await session.checkpoint();
  const before = snapshot(dir);
  for (const path of ["b", "one/a"]) {
    write(dir, { [path]: path });
    expect((await session.checkpoint()).changed.map(({ path }) => path)).toEqual(["b", "one/a"]);
  }
  await session.rewind({ to });
  expect(snapshot(dir)).toEqual(before);
});

test("status names a path that changes all the time, and its rule quiets it", async () => {
  const { dir, session } = await home.start();
  for (let turn = 0; turn < 12; turn++) {
    write(dir, { "logs/[dev].log": `${turn}`, [`source${turn % 2}`]: `${turn}` });
    await say(session, "turn");
  }
  const { noisy } = await session.status();
  expect(noisy.map(({ path }) => path)).toEqual(["logs/[dev].log"]);
  write(dir, { ".respoolignore": noisy[0]?.rule ?? "", "logs/[dev].log": "more" });
  expect((await session.checkpoint()).changed).toEqual([{ path: ".respoolignore", status: "added" }]);
  expect((await session.status()).noisy).toEqual([]);
});

test("a folder that was moved away is an error and not a deletion, and works again once it is back", async () => {
  const { dir, session, head } = await home.start({ "sub/a": "1" });
  fs.renameSync(dir, `${dir}-moved`);
  expect((await failure(say(session, "lost"))).code).toBe("FOLDER_MISSING");
  expect((await session.log()).head).toBe(head);
  write(`${dir}-moved`, { "sub/a": "2" });
  fs.renameSync(`${dir}-moved`, dir);
  expect((await session.checkpoint()).changed).toEqual([{ path: "sub/a", status: "modified" }]);
});

test("a folder that was deleted and made again gets its files back, and is watched again", async () => {
  const { dir, session } = await home.start({ a: "1", "sub/b": "1" });
  await say(session, "kept");
  const before = snapshot(dir);
  fs.rmSync(dir, { recursive: true });
  fs.mkdirSync(dir);
  await session.rewind({ to: "HEAD" });
  expect([snapshot(dir), await chat(session)]).toEqual([before, ["kept"]]);
  await session.checkpoint();
  write(dir, { a: "2", "sub/b": "2" });
  expect((await session.checkpoint()).changed).toHaveLength(2);
});

test("with watching off every capture scans, and sees an edit that keeps size and mtime", async () => {
  const { client, dir, session, head } = await new TestHome({ watch: false }).start({ a: "0" });
  for (let round = 1; round <= 5; round++) {
    write(dir, { a: `${round}` });
    fs.utimesSync(join(dir, "a"), 1000, 1000);
    expect((await session.checkpoint()).changed).toEqual([{ path: "a", status: "modified" }]);
  }
  await session.rewind({ to: head });
  expect(read(dir, "a")).toBe("0");
  expect((await client.doctor()).checks).toContainEqual(
    expect.objectContaining({ name: "watching", status: "warning" }),
  );
});
