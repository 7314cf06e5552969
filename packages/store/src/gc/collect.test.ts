import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffTrees, EMPTY_TREE, editTree, type Hash, hashOf, objectsOfTree, Trees } from "@respool/model";
import { expect, test } from "vitest";
import { Random } from "../../../../test/support/random.ts";
import { messageAfter, opAfter, openStore, startLog } from "../../../../test/support/store.ts";
import type { Log } from "../log.ts";
import { PackWriter } from "../packs/index.ts";
import type { Store } from "../store.ts";
import { Work } from "../work.ts";
import { type Collected, collect } from "./collect.ts";

const bytes = (seed: number, length = 3000) => new Random(seed).noise(length);
const headOf = (log: Log) => log.branch("main")?.heads[0] ?? "";
const fileOf = (hash: Hash, size: number) => ({ type: "file" as const, hash, size, mode: 0o644 });

function treeWith({ trees, objects }: Store, path: string, content: Buffer, tree = EMPTY_TREE): Hash {
  const after = fileOf(objects.put(content), content.length);
  return editTree(trees, tree, [{ path, before: trees.entry(tree, path), after }], () => {});
}

function patch(store: Store, log: Log, path: string, content: Buffer): void {
  store.transaction(() => {
    const { tree } = log.history.point(headOf(log));
    const changes = diffTrees(store.trees, tree, treeWith(store, path, content, tree));
    log.append(opAfter(store, [headOf(log)], { kind: "file.patched", body: { changes } }));
  }, false);
}

function pack({ objects }: Store, ...contents: Buffer[]): Promise<void> {
  return objects.lend(async (list) => {
    const writer = new PackWriter(list);
    for (const content of contents) writer.put(content);
    objects.adopt(await writer.finish());
  });
}

/** Work that calls `act` as gc comes to a step. */
function actingAt(step: string, act: () => void, signal?: AbortSignal): Work {
  const work = new Work(signal);
  work.begin = (begun) => void (begun === step && act());
  return work;
}

/** Whether each can be read after a restart. */
function survive(store: Store, ...contents: Buffer[]): boolean[] {
  store.transaction(() => {});
  const { objects } = openStore(store.database.path);
  return contents.map((content) => objects.isIntact(hashOf(content)));
}

test("versions become deltas, all stay readable, and a second gc rewrites nothing", async () => {
  const store = openStore();
  const { log } = startLog(store);
  const versions = [bytes(0, 20_000)];
  for (let edit = 1; edit < 100; edit++)
    versions.push(Buffer.from(versions[edit - 1] ?? "").fill(edit, edit * 150, edit * 150 + 20));
  for (const version of versions) patch(store, log, "src/a.bin", version);
  expect(await collect(store, new Work())).toEqual({ repacked: 300, dropped: 0, problems: [], lacking: 0 });
  expect(survive(store, ...versions)).not.toContain(false);
  expect(store.objects.packs.rows().map((row) => row.bytes < 60_000)).toEqual([true]);
  expect(store.database.column("PRAGMA freelist_count")).toEqual([0]);
  expect([...store.objects.looseRows()]).toEqual([]);
  expect((await collect(store, new Work())).repacked).toBe(0);
  expect((await collect(store, new Work(), "full")).repacked).toBe(300);
  expect(readdirSync(store.objects.packs.dir)).toHaveLength(1);
});

test("it keeps what each kind of root reaches, and drops the rest, loose or packed", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const kept: Buffer[] = [];
  const needed = () => kept[kept.push(bytes(kept.length)) - 1] as Buffer;
  const tree = () => treeWith(store, "deep/f", needed());
  const text = (fields: object) =>
    JSON.stringify({ v: 1, kind: "file.patched", parents: [root.id], branch: "b", author: "a", time: 0, ...fields });
  const named = () => store.objects.put(needed());
  const [junk, packedJunk] = [bytes(100), bytes(101, 600_000)];
  await pack(store, packedJunk);
  store.transaction(() => {
    store.objects.put(junk);
    const conflict = { sides: [fileOf(named(), 1), fileOf(named(), 1)], bases: [fileOf(named(), 1)] };
    const changes = [{ path: "c", before: null, after: { ...fileOf(named(), 1), conflict } }];
    log.append(opAfter(store, [root.id], { kind: "file.patched", body: { changes } }));
    const message = messageAfter(store, headOf(log), bytes(102, 300_000).toString("base64"));
    kept.push(store.objects.get((message.body as { object: Hash }).object));
    log.append(message);
    const apart = Buffer.from(JSON.stringify({ attachment: named() }));
    kept.push(apart);
    log.receive([
      text({ kind: "from.the.future", body: { object: store.objects.put(apart) } }),
      text({ v: 2, body: { root: tree() } }),
      text({ body: { changes: "invalid", file: named() } }),
      text({
        parents: [hashOf("absent")],
        body: { changes: [{ path: "w", before: null, after: fileOf(named(), 1) }] },
      }),
    ]);
    log.holdings.add(named());
    store.folders.put({ id: "f", dir: "/f", tree: tree(), captured: 2 });
    const checkout = { session: log.id, folder: "f", branch: "main", head: root.id, absorbed: 1, git: null, live: 1 };
    store.folders.putCheckout({ ...checkout, seen: tree() });
    store.folders.addCapture("f", null, { seq: 2, tree: tree(), author: "a", session: null });
    store.folders.setIntent("f", JSON.stringify({ steps: [{ before: fileOf(named(), 1) }] }));
    store.recordings.addMark(1, { event: "end", capture: 2, tree: tree(), git: null });
  });
  expect((await collect(store, new Work())).problems).toEqual([]);
  expect(survive(store, ...kept)).toEqual(kept.map(() => true));
  expect(survive(store, junk, packedJunk)).toEqual([false, false]);
});

test.each(["Repacking objects", "Removing old copies"])("content that is found present at %s stays", async (step) => {
  const store = openStore();
  patch(store, startLog(store).log, "a", bytes(0));
  const [loose, packed, byWorker, junk] = [bytes(1), bytes(2, 600_000), bytes(3, 300_000), bytes(4)];
  await pack(store, packed);
  await pack(store, byWorker);
  // Its list and a few chunks are loose, and the other chunks are packed.
  const mixed = Buffer.concat([packed, Buffer.from("more")]);
  const tree = treeWith(store, "in/tree", bytes(5));
  for (const content of [loose, mixed, junk]) store.objects.put(content);
  let lent: Promise<void> | undefined;
  const work = actingAt(step, () => {
    for (const hash of [hashOf(loose), hashOf(mixed), tree]) expect(store.objects.has(hash)).toBe(true);
    lent = pack(store, byWorker);
  });
  await collect(store, work);
  await lent;
  expect(survive(store, loose, mixed, byWorker, bytes(5), junk)).toEqual([true, true, true, true, false]);
  await collect(store, new Work());
  expect(survive(store, loose, mixed, packed, byWorker, bytes(0))).toEqual([false, false, false, false, true]);
});

test("what a call in flight stored before gc began stays, and so does what is being streamed", async () => {
  const store = openStore();
  const [stored, streamed, call] = [bytes(1), bytes(2, 600_000), {}];
  const stream = store.objects.stream(store.objects.put(streamed));
  const first = stream.next().value as Buffer;
  store.objects.uses.begin(call);
  store.objects.put(stored);
  expect((await collect(store, new Work())).dropped).toBe(0);
  expect(Buffer.concat([first, ...stream]).equals(streamed)).toBe(true);
  expect(survive(store, stored)).toEqual([true]);
  store.objects.uses.end(call);
  await collect(store, new Work());
  expect(survive(store, stored, streamed)).toEqual([false, false]);
});

test("a pack that a call in flight brought stays, though nothing names its objects yet", async () => {
  const store = openStore();
  const [content, call] = [bytes(1, 600_000), {}];
  store.objects.uses.begin(call);
  // A capture builds its tree while its packs go to disk.
  editTree(store.trees, EMPTY_TREE, [{ path: "a", after: fileOf(hashOf(content), content.length) }]);
  let collecting: Promise<Collected> | undefined;
  await store.objects.lend(async (list) => {
    const writer = new PackWriter(list);
    writer.put(content);
    const packed = await writer.finish();
    await new Promise<void>((resolve) => {
      const adopt = () => resolve(store.transaction(() => store.objects.adopt(packed)));
      collecting = collect(store, actingAt("Choosing what to repack", adopt));
    });
  });
  expect((await collecting)?.dropped).toBe(0);
  expect(survive(store, content)).toEqual([true]);
});

test("content that is stored both whole and in chunks stays readable", async () => {
  const store = openStore();
  const content = bytes(1, 200_000);
  const writer = store.objects.writer();
  writer.write(content);
  writer.end();
  await pack(store, content, bytes(2, 200_000));
  patch(store, startLog(store).log, "a", content);
  expect((await collect(store, new Work())).problems).toEqual([]);
  expect(survive(store, content)).toEqual([true]);
});

test.each([
  ["every op", "DELETE FROM ops; DELETE FROM branches"],
  ["its head", "DELETE FROM ops WHERE seq = 3"],
  ["an earlier op", "DELETE FROM ops WHERE seq = 2"],
])("if a session's index has lost %s, nothing is dropped", async (_, damage) => {
  const store = openStore();
  const { log } = startLog(store);
  for (const seed of [1, 2]) patch(store, log, "a", bytes(seed));
  store.database.exec(damage);
  const collected = await collect(openStore(store.database.path), new Work());
  expect(collected).toMatchObject({ dropped: 0, problems: [expect.stringContaining("verify --repair")] });
});

test("if a list of chunks has lost its end, the chunks stay", async () => {
  const store = openStore();
  patch(store, startLog(store).log, "a", bytes(1, 600_000));
  store.database.run("UPDATE objects SET data = unhex(substr(hex(data), 65)) WHERE encoding = 2");
  expect(await collect(store, new Work())).toMatchObject({ dropped: 0, problems: [expect.any(String)] });
});

test("if a tree cannot be read, nothing is dropped", async () => {
  const store = openStore();
  const { log } = startLog(store);
  patch(store, log, "a/b", bytes(1));
  store.transaction(() => store.objects.put(bytes(2)));
  const { tree } = log.history.point(headOf(log));
  const node = store.objects.get(tree);
  store.database.run("UPDATE objects SET data = zeroblob(length(data)) WHERE hash = unhex(?)", tree);
  expect(await collect(store, new Work())).toMatchObject({ dropped: 0, problems: [expect.stringContaining(tree)] });
  store.objects.put(node, true);
  expect(survive(store, bytes(1), bytes(2))).toEqual([true, true]);
  expect([...objectsOfTree(new Trees(store.objects), tree, new Set())]).toHaveLength(3);
});

test.each<[string, (whole: Buffer) => Buffer]>([
  ["file", (whole) => whole.fill(0, 100, 200)],
  ["count of objects", (whole) => whole.fill(0, whole.length - 12, whole.length - 8)],
])("a pack with a damaged %s is reported and kept, however often gc runs", async (_, damage) => {
  let store = openStore();
  const { log } = startLog(store);
  const contents = [bytes(1, 200_000), bytes(2, 200_000)];
  await pack(store, ...contents);
  for (const [index, content] of contents.entries()) patch(store, log, `f${index}`, content);
  const file = join(store.objects.packs.dir, store.objects.packs.names[0] ?? "");
  const whole = readFileSync(file);
  writeFileSync(file, damage(Buffer.from(whole)));
  store = openStore(store.database.path);
  for (const _ of [1, 2, 3]) expect((await collect(store, new Work())).problems).not.toEqual([]);
  expect(store.objects.packs.rows().reduce((sum, row) => sum + row.bytes, 0)).toBeLessThan(610_000);
  expect(existsSync(file)).toBe(true);
  writeFileSync(file, whole);
  expect((await collect(store, new Work())).problems).toEqual([]);
  expect(survive(store, ...contents)).toEqual([true, true]);
});

test("a cancelled gc leaves no file behind", async () => {
  const store = openStore();
  patch(store, startLog(store).log, "a", bytes(1, 600_000));
  const stop = new AbortController();
  const work = actingAt("Checking the new packs", () => stop.abort(), stop.signal);
  await expect(collect(store, work)).rejects.toMatchObject({ code: "CANCELLED" });
  expect(readdirSync(store.objects.packs.dir)).toEqual([]);
  expect(survive(store, bytes(1, 600_000))).toEqual([true]);
});
