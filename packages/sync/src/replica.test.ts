import * as Automerge from "@automerge/automerge";
import { EMPTY_TREE, hashOf } from "@respool/model";
import { type Store, sessionIdOf } from "@respool/store";
import { expect, onTestFinished, test, vi } from "vitest";
import { appendMessages, messageAfter, opAfter, openStore, startLog } from "../../../test/support/store.ts";
import { AutomergeThread } from "./automerge-thread.ts";
import { Intake } from "./intake.ts";
import { insertionsOf } from "./log-document.ts";
import { Replica } from "./replica.ts";
import { SessionDocuments } from "./session-documents.ts";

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
    const bytes = Buffer.concat(documents.pieces(id));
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

function onOwnThread(store: Store, session: string) {
  const thread = new AutomergeThread();
  onTestFinished(() => thread.end());
  return { thread, documents: new SessionDocuments(store, thread, session) };
}

test("closed documents do not stay in memory, and a thread that has ended loses nothing", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const { thread, documents } = onOwnThread(store, log.id);
  await documents.fold();
  const id = store.documents.root(log.id) ?? "";
  expect((await thread.call("entries", id)).ops).toEqual([root.text]);
  await documents.close();
  await expect(thread.call("entries", id)).rejects.toThrow("is not open");

  const ids = appendMessages(store, log, ["a"]);
  await documents.fold();
  await thread.end();
  ids.push(...appendMessages(store, log, ["b"]));
  await documents.fold();
  expect(idsIn(savedDocuments(store, log.id))).toEqual([root.id, ...ids]);
});

test("a document is stored as one compressed piece once it is full, and once it is put away", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const replica = openReplica(store);
  const ids = [root.id];
  const pieces = () => store.documents.of(log.id).map(({ id }) => store.documents.pieces(id).length);
  const bytes = () => Buffer.concat(store.documents.of(log.id).flatMap(({ id }) => store.documents.pieces(id))).length;
  const foldMore = async (count: number) => {
    ids.push(...appendMessages(store, log, Array.from({ length: count }, String)));
    await replica.fold();
    return pieces();
  };
  expect([await foldMore(1), await foldMore(1), await foldMore(997)]).toEqual([[1], [2], [1]]);
  for (let round = 0; round < 20; round++) await foldMore(1);
  const loose = bytes();
  expect(pieces()).toEqual([2, 20]);
  await replica.close();
  expect(pieces()).toEqual([1, 1]);
  expect(bytes()).toBeLessThan(loose);
  expect(idsIn(savedDocuments(store, log.id))).toEqual(ids);
});

test("a peer's long segment goes into the log in many commits, and the next process takes up what a failure left", async () => {
  const source = openStore();
  const { log: theirs } = startLog(source);
  const ids = appendMessages(source, theirs, Array.from({ length: 999 }, String));
  await openReplica(source).fold();
  const id = source.documents.root(theirs.id) ?? "";

  const store = openStore();
  const log = store.transaction(() => store.sessions.create(theirs.id));
  store.documents.put({ id, session: log.id, heads: "" });
  store.database.exec(
    "CREATE TRIGGER full BEFORE INSERT ON ops WHEN new.generation = 990 BEGIN SELECT RAISE(ABORT, 'disk full'); END",
  );
  const hearer = { async expecting() {}, saving() {}, report: expect.unreachable };
  const adopting = onOwnThread(store, log.id).documents.adopt(id, Buffer.concat(source.documents.pieces(id)), hearer);
  await expect(adopting).rejects.toThrow("disk full");
  expect(log.index.count()).toBeGreaterThan(0);
  expect(log.index.count()).toBeLessThan(990);

  store.database.exec("DROP TRIGGER full");
  const restarted = openStore(store.database.path);
  await openReplica(restarted).fold();
  expect(restarted.sessions.get(log.id).heads()).toEqual(ids.slice(-1));
  expect(restarted.documents.unread()).toEqual([]);
});

test.each(["fold", "compact"] as const)(
  "a session's removal during a %s is no failure, and leaves no document",
  async (step) => {
    const store = openStore();
    const { log } = startLog(store);
    const replica = openReplica(store);
    await replica.fold();
    appendMessages(store, log, ["secret"]);
    if (step === "compact") await replica.fold();
    const call = vi.spyOn(AutomergeThread.prototype, "call").mockImplementationOnce(function (
      this: AutomergeThread,
      ...args
    ) {
      call.mockRestore();
      store.transaction(() => store.sessions.remove(log.id));
      return this.call(...args);
    });
    await replica[step]();
    expect(store.database.all("SELECT id FROM documents UNION SELECT key FROM document_chunks")).toEqual([]);
  },
);

test("a session that is being restored holds up no other's fold, and is folded once it is published", async () => {
  const store = openStore();
  const replica = openReplica(store);
  const first = opAfter(store, [], { kind: "session.started", body: { tree: EMPTY_TREE, nonce: "restored" } });
  const restored = sessionIdOf(first.id);
  store.transaction(() => store.sessions.prepare(restored).restore([first]));
  startLog(store);
  await replica.fold();
  expect(store.documents.journaledSessions()).toEqual([restored]);
  store.transaction(() => store.sessions.publish(restored));
  await vi.waitFor(() => expect(store.documents.journaledSessions()).toEqual([]), { timeout: 30_000 });
});

test("a fold waits for the disk when it names a new segment, which a power cut must not take from under a peer", async () => {
  const store = openStore();
  const { log } = startLog(store);
  const { documents } = onOwnThread(store, log.id);
  appendMessages(store, log, Array.from({ length: 1000 }, String));
  const transaction = vi.spyOn(store, "transaction");
  await documents.fold();
  expect(transaction.mock.calls.map(([, durable]) => durable)).toEqual([false, true]);
});

test("new objects count as durable only after a commit that wrote something, since no other reaches the disk", async () => {
  const store = openStore();
  const { log, root } = startLog(store);
  const intake = new Intake(store, log);
  await intake.take([root.text].values(), expect.unreachable);
  expect(intake.hasNewObjects).toBe(true);
  await intake.take([messageAfter(store, root.id, "new").text].values(), expect.unreachable);
  expect(intake.hasNewObjects).toBe(false);
});

test("ops that are taken up after a failure have their objects asked for, with no word from a peer", async () => {
  const source = openStore();
  const { log: theirs, root } = startLog(source);
  appendMessages(source, theirs, ["long ".repeat(10_000)]);
  await openReplica(source).fold();
  const id = source.documents.root(theirs.id) ?? "";

  const store = openStore();
  const log = store.transaction(() => store.sessions.create(theirs.id));
  const exchange = await (await openReplica(store).network()).exchange(log.id);
  store.documents.put({ id, session: log.id, heads: source.documents.find(id)?.heads ?? "" });
  for (const piece of source.documents.pieces(id)) store.documents.addPiece(id, piece);
  store.documents.setUnread(id, true);
  const poke = vi.spyOn(exchange.puller, "poke");
  await exchange.documents.fold();
  expect([log.heads(), log.waitingCount()]).toEqual([[root.id], 1]);
  expect(poke).toHaveBeenCalled();
});
