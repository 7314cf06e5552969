import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import * as Automerge from "@automerge/automerge";
import { hashOf } from "@respool/model";
import type { Store } from "@respool/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { appendMessages, openStore, startLog } from "../../../test/support/store.ts";
import { insertionsOf } from "./log-document.ts";
import { Replica } from "./replica.ts";

type Plain = { format: number; ops: Automerge.ImmutableString[]; segments?: string[] };

function openReplica(store: Store) {
  const replica = new Replica(store, { id: "test", name: "test" });
  onTestFinished(() => replica.close());
  return replica;
}

/** The session's documents as Automerge itself reads them from the committed bytes. */
function savedDocuments(store: Store, session: string) {
  const { documents } = openStore(store.database.path);
  return documents.of(session).map(({ id }) => {
    const bytes = Buffer.concat(documents.chunks(`${id}/`).map(({ data }) => data));
    return { url: `automerge:${id}`, ...Automerge.loadIncremental(Automerge.init<Plain>(), bytes) };
  });
}

const idsIn = (documents: Plain[]) => documents.flatMap(({ ops }) => ops.map((op) => hashOf(op.val)));

test("the log continues in a new segment at 1,000 ops, and the root names each", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const ids = appendMessages(store, log, Array.from({ length: 2200 }, String));
  await openReplica(store).fold();

  const documents = savedDocuments(store, log.id);
  expect(documents.map(({ format, ops }) => [format, ops.length])).toEqual([
    [1, 1000],
    [1, 1000],
    [1, 201],
  ]);
  expect(documents[0]?.segments).toEqual(documents.slice(1).map(({ url }) => url));
  expect(idsIn(documents)).toEqual([root.id, ...ids]);
  expect(store.documents.journal(log.id)).toEqual([]);
});

test("the log continues in a new segment at 1 MB", async () => {
  const store = openStore();
  const { log } = startLog(store);
  appendMessages(
    store,
    log,
    Array.from({ length: 400 }, (_, index) => `${index}`.padEnd(3800)),
  );
  await openReplica(store).fold();
  const sizes = savedDocuments(store, log.id).map(({ ops }) => ops.join("").length);
  expect(sizes).toHaveLength(2);
  expect(sizes[0]).toBeLessThan(1024 * 1024 + 4200);
});

test("ops that a crash left in the journal are folded by the next process, with no call", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const ids = appendMessages(store, log, ["acknowledged"]);
  const restarted = openStore(store.database.path);
  openReplica(restarted);
  await vi.waitFor(() => expect(restarted.documents.journal(log.id)).toEqual([]), { timeout: 30_000 });
  expect(idsIn(savedDocuments(store, log.id))).toEqual([root.id, ...ids]);
});

test.each(["a new", "a saved"])(
  "a failed save of %s document is reported, keeps the journal, and is made good once, with nothing unhandled",
  async (document) => {
    const store = openStore();
    const replica = openReplica(store);
    const { log, root } = startLog(store);
    if (document === "a saved") await replica.fold();
    const ids = appendMessages(store, log, ["a", "b"]);
    const journal = store.documents.journal(log.id);
    store.database.exec(
      "CREATE TRIGGER full BEFORE INSERT ON document_chunks BEGIN SELECT RAISE(ABORT, 'disk full'); END",
    );
    await expect(replica.fold()).rejects.toThrow("disk full");
    expect(store.documents.journal(log.id)).toEqual(journal);

    store.database.exec("DROP TRIGGER full");
    await replica.fold();
    expect(idsIn(savedDocuments(store, log.id))).toEqual([root.id, ...ids]);
  },
);

test("a document that was closed while idle is whole when it is next written", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const documents = await openReplica(store).documentsOf(log.id);
  const ids = [root.id];
  for (const text of ["a", "b", "c"]) {
    ids.push(...appendMessages(store, log, [text]));
    await documents.fold();
    await documents.close();
    // Timers fire in order, so any save that the library has put off runs first.
    await setTimeout(1);
  }
  expect(idsIn(savedDocuments(store, log.id))).toEqual(ids);
});

test("an entry stays in the log when it is deleted or overwritten, even in the change that added it", () => {
  const entry = (text: string) => new Automerge.ImmutableString(text);
  let document = Automerge.from<Plain>({ format: 1, ops: [entry("first"), entry("second")], segments: [] });
  document = Automerge.change(document, ({ ops, segments }) => {
    ops.push(entry("brief"));
    ops.pop();
    ops[0] = entry("overwrite");
    ops.splice(1, 1);
    segments?.push("automerge:next");
  });
  expect(insertionsOf(Automerge.getAllChanges(document).map(Automerge.decodeChange))).toEqual({
    ops: ["first", "second", "brief"],
    segments: ["automerge:next"],
    erasures: 3,
  });
});

test("closed documents do not stay in memory", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const store = openStore();
  const { log } = startLog(store);
  const documents = await openReplica(store).documentsOf(log.id);
  await documents.fold();
  await documents.close();
  const loaded: WeakRef<object>[] = [];
  await documents.view(store.documents.of(log.id)[0]?.id ?? "", (handle) => loaded.push(new WeakRef(handle)));
  await documents.close();
  const inMemory = () => {
    collect();
    return loaded.map((handle) => handle.deref() !== undefined);
  };
  await expect.poll(inMemory, { timeout: 10_000 }).toEqual([false]);
});
