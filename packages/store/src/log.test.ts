import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EMPTY_TREE, messagesOf } from "@respool/model";
import { expect, test } from "vitest";
import { tempDir } from "../../../test/support/files.ts";
import { Random } from "../../../test/support/random.ts";
import { appendMessages, messageAfter, opAfter, openStore, startLog } from "../../../test/support/store.ts";
import { Database, tryLock } from "./database.ts";
import { Store } from "./store.ts";

test("ops that come in any order, some twice, give the same log", () => {
  const store = openStore();
  const { log } = startLog(store);
  const ids = appendMessages(store, log, Array.from({ length: 50 }, String));
  const texts = store.documents.journal(log.id).map(({ text }) => text);

  const other = openStore();
  const copy = other.transaction(() => other.sessions.create(log.id));
  for (const text of new Random(1).shuffled([...texts, ...texts]))
    expect(other.transaction(() => copy.receive([text]))).toEqual([]);
  expect(copy.branch("main")?.heads).toEqual(ids.slice(-1));
  expect([...messagesOf(copy.history, copy.history.point(ids[49] ?? "").chat)].reverse()).toEqual(ids);
  expect(copy.waitingCount()).toBe(0);
});

test("a failed transaction leaves no trace, and tells no listener", () => {
  const store = openStore();
  const { log, root } = startLog(store);
  let told = 0;
  log.on("grew", () => told++);
  const op = messageAfter(store, root.id, "lost");
  const failing = () =>
    store.transaction(() => {
      log.append(op);
      throw new Error("disk full");
    });
  expect(failing).toThrow("disk full");
  expect([log.history.findPoint(op.id), log.branch("main")?.heads, told]).toEqual([undefined, [root.id], 0]);
  appendMessages(store, log, ["a", "b"]);
  expect(told).toBe(1);
});

test("a second first op and a text that is no op are reported and left out", () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const rival = opAfter(store, [], { kind: "session.started", body: { tree: EMPTY_TREE, nonce: "rival" } });
  expect(store.transaction(() => log.receive([rival.text, "junk"]))).toEqual([
    `Op ${rival.id} has no parent.`,
    "An entry is not an op: it is not JSON.",
  ]);
  expect([...log.index.all()]).toEqual([root.id]);
});

test("an op of a later version makes its branch read-only", () => {
  const store = openStore();
  const { log, root } = startLog(store);
  store.transaction(() => log.receive([JSON.stringify({ v: 2, kind: "x", parents: [root.id], branch: "main" })]));
  expect(() => appendMessages(store, log, ["a"])).toThrow(expect.objectContaining({ code: "UPGRADE_NEEDED" }));
});

test("a store of a later format is refused, untouched", () => {
  const path = join(tempDir(), "store.db");
  const database = new Database(path);
  database.exec("PRAGMA user_version = 99");
  database.close();
  const before = readFileSync(path);
  expect(() => new Store(path)).toThrow("has format 99");
  expect(readFileSync(path)).toEqual(before);
});

test("a lock has one holder at a time", () => {
  const path = join(tempDir(), "lock");
  const first = tryLock(path);
  expect(tryLock(path)).toBeUndefined();
  first?.release();
  const second = tryLock(path);
  expect(second).toBeDefined();
  second?.release();
});
