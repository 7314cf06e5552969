import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { RespoolError } from "@respool/model";
import { Work } from "@respool/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { shell, snapshot, write } from "../../../../test/support/files.ts";
import { openFolder } from "../../../../test/support/folder.ts";
import { Random } from "../../../../test/support/random.ts";
import { isSettled } from "./stat-cache.ts";

const NAMES = ["a", "b", "a.b", "-x", "資料", "café", "cafe\u0301", "a\nb", "x.o"];
const PLAIN = { bulkAfter: Number.POSITIVE_INFINITY, maxFileSize: 400_000 };
const THREADED = { ...PLAIN, bulkAfter: 0 };

/** Makes changes of every awkward kind. One that the disk refuses is simply not made. */
function meddle(dir: string, random: Random, count: number) {
  const place = () => join(dir, ...Array.from({ length: 1 + random.int(3) }, () => random.pick(NAMES)));
  const put = (file: string, content: string | Uint8Array) => write("/", { [file]: content });
  const changes: ((file: string) => void)[] = [
    (file) => put(file, `${random.int(9)}`),
    (file) => put(file, `${random.int(9)}`),
    (file) => put(file, Buffer.alloc(random.pick([0, 262_144, 262_145, 400_001]), random.bytes(50))),
    (file) => put(join(dirname(file), ".gitignore"), random.pick(["", "*.o", "b/", "/a.b", "!x.o"])),
    (file) => write(file, Object.fromEntries(Array.from({ length: 70 }, (_, at) => [at, `${random.int(99)}`]))),
    (file) => fs.mkdirSync(file, { recursive: true }),
    (file) => fs.rmSync(file, { recursive: true }),
    (file) => fs.symlinkSync("no/where", file),
    (file) => fs.chmodSync(file, random.pick([0o700, 0o755])),
    (file) => fs.renameSync(file, place()),
    (file) => fs.linkSync(file, place()),
    (file) => {
      fs.writeFileSync(file, `${random.int(9)}`, { flag: "r+" });
      fs.utimesSync(file, 1000, 1000);
    },
  ];
  for (let left = count; left > 0; left--) {
    try {
      random.pick(changes)(place());
    } catch (error) {
      expect(error).toHaveProperty("syscall");
    }
  }
}

/** Waits until every stat so far is old enough to be cached. */
async function settle(dir: string) {
  const stats = fs.statSync(dir);
  Object.assign(stats, { ctimeMs: Date.now() + 0.5 });
  await vi.waitUntil(() => isSettled(stats, Date.now()), { interval: 5 });
}

/** Runs `action` once files have been listed, and before a thread hears of them. */
function onHandOver(action: (worker: Worker) => void) {
  const spy = vi.spyOn(Worker.prototype, "postMessage").mockImplementationOnce(function (this: Worker, order) {
    spy.mockRestore();
    action(this);
    this.postMessage(order);
  });
  onTestFinished(() => spy.mockRestore());
}

test.each([0, 1, 2])("threads find the same tree as the plain path, and store all of it, seed %i", async (seed) => {
  const random = new Random(seed);
  const plain = await openFolder({}, PLAIN);
  const threaded = await openFolder({}, THREADED, plain.dir);
  for (let round = 0; round < 4; round++) {
    meddle(plain.dir, random, 60);
    const scan = random.chance(30);
    const [expected, tree] = [await plain.capture(new Work(), scan), await threaded.capture(new Work(), scan)];
    expect(threaded.contents(tree)).toEqual(plain.contents(expected));
    expect([tree, threaded.folder.skipped()]).toEqual([expected, plain.folder.skipped()]);
  }
});

test.each([0, 1, 2, 3])("seals hide no change, through stops, kills and idle moments, seed %i", async (seed) => {
  const random = new Random(seed);
  const sealed = await openFolder({}, PLAIN);
  const forgetful = await openFolder({}, PLAIN, sealed.dir);
  let { folder } = sealed;
  meddle(sealed.dir, random, 40);
  for (let round = 0; round < 16; round++) {
    meddle(sealed.dir, random, random.int(12));
    if (random.chance(60)) folder = sealed.restart(random.pick(["stop", "kill"] as const));
    if (random.chance(70)) await settle(sealed.dir);
    if (random.chance(25)) {
      await folder.observe(new Work());
      continue;
    }
    forgetful.store.transaction(() => forgetful.store.folders.forgetStats());
    const witness = forgetful.restart("kill");
    expect([await sealed.capture(new Work(), true), folder.skipped()]).toEqual([
      await forgetful.capture(),
      witness.skipped(),
    ]);
    if (random.chance(50)) await folder.tidy(new Work());
  }
});

test("after a restart an unchanged folder costs no look at the tree, and a changed one only its changed file", async () => {
  const { dir, store, capture, restart, contents } = await openFolder({ "d/e/a": "1", "d/e/b": "1", c: "1" });
  await settle(dir);
  const first = await capture();
  restart("stop");
  const node = vi.spyOn(store.trees, "node");
  expect([await capture(), node.mock.calls]).toEqual([first, []]);

  restart("stop");
  write(dir, { "d/e/a": "22" });
  const work = new Work();
  expect(contents(await capture(work))).toEqual(snapshot(dir));
  expect(work.progress).toMatchObject({ bytes: 2 });
});

test("a sealed folder that is put back after the tree has moved on is seen to differ", async () => {
  const { dir, capture, restart, contents } = await openFolder({ "d/a": "1", ".gitignore": "aside" });
  await settle(dir);
  await capture();
  // Renaming a folder changes the stat of no file in it.
  shell(dir, "mv d aside");
  await capture();
  restart("stop");
  shell(dir, "mv aside d");
  expect(Object.keys(contents(await capture())).sort()).toEqual([".gitignore", "d/a"]);
});

test("a sealed file that a rule has come to ignore is left alone by a move", async () => {
  const { dir, capture, restart, moveTo } = await openFolder({ "d/a": "1" });
  const first = await capture();
  write(dir, { "d/a": "2" });
  await settle(dir);
  await capture(new Work(), true);
  restart("stop");
  write(dir, { ".respoolignore": "a" });
  expect((await moveTo(first)).spared).toEqual([{ path: "d/a", reason: "ignored" }]);
});

test("files that change before a thread reads them are captured as they then are", async () => {
  const files = { edited: "1", removed: "1", folder: "1", link: "1", pipe: "1", grown: "1", same: "1" };
  const { dir, folder, capture, contents } = await openFolder(files, { bulkAfter: 0 });
  onHandOver(() => {
    write(dir, { edited: "22", removed: null, folder: null, "folder/a": "1", link: null, pipe: null });
    shell(dir, "ln -s same link; mkfifo pipe; truncate -s 1001 grown");
  });
  expect(contents(await capture())).toEqual(snapshot(dir, (path) => path === "pipe" || path === "grown"));
  expect(folder.skipped().map(({ path }) => path)).toEqual(["grown", "pipe"]);
});

test("when a thread dies the capture goes on without threads, and warns", async () => {
  const { dir, capture, contents } = await openFolder({ a: "1", "d/b": "2" }, { bulkAfter: 0 });
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  onHandOver((worker) => void worker.terminate());
  expect(contents(await capture())).toEqual(snapshot(dir));
  expect(warn.mock.calls).toEqual([[expect.stringContaining("was lost")]]);
});

test("a rule that comes through a file that git's config includes counts at once", async () => {
  const { dir, capture } = await openFolder({ ".git/config": "[include]\npath = more\n", ".git/other": "z", z: "1" });
  await settle(dir);
  const before = await capture();
  write(dir, { z: "22", ".git/more": "[core]\nexcludesFile = .git/other\n" });
  expect(await capture()).toBe(before);
});

test("damage to the tree that the seals were made for stops no capture", async () => {
  const { dir, store, capture, restart, contents } = await openFolder({ "d/a": "1" });
  await settle(dir);
  const first = await capture();
  restart("stop");
  write(dir, { "d/a": "22" });
  await capture();
  restart("kill");
  const node = store.trees.node.bind(store.trees);
  vi.spyOn(store.trees, "node").mockImplementation((hash) => {
    if (hash === first) throw new RespoolError("STORE_DAMAGED", "Damaged.", "Verify.");
    return node(hash);
  });
  expect(contents(await capture())).toEqual(snapshot(dir));
});

test.each(["'[\"cut'", "'[1]'", "'{}'", "x'00ff'"])(
  "cached stats that have become %s stop no capture",
  async (data) => {
    const { dir, store, capture, restart, contents } = await openFolder({ a: "1", "sub/b": "1" });
    await capture();
    restart("stop");
    for (const path of ["/", "sub"])
      store.database.run(`INSERT OR REPLACE INTO stats VALUES ('folder', ?, ${data})`, path);
    write(dir, { "sub/b": "2" });
    expect(contents(await capture())).toEqual(snapshot(dir));
  },
);
