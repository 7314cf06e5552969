import { copyFileSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "@respool/model";
import type { Store } from "@respool/store";
import { beforeAll, expect, test } from "vitest";
import {
  copyOf,
  flip,
  inStore,
  open,
  openSalvaged,
  opsOf,
  readPoints,
  type Sources,
  type Specimen,
  specimenMaker,
  TEXT,
  zero,
} from "./specimen.ts";

type Damage = (home: string, specimen: Specimen) => void;
/** What is damaged, how, the sources that a repair has, the kind of problem, and the source that it must name. */
export type Case = [name: string, damage: Damage, sources: Sources, kind: string, source: string];

const [NONE, CHECKOUT, PEER] = [{}, { checkout: true }, { peer: true }];
const FLIPPED = (column: string) => `CAST(substr(${column}, 1, 9) || 'x' || substr(${column}, 11) AS BLOB)`;

const sql =
  (statement: string): Damage =>
  (home) =>
    inStore(home, ({ database }) => database.exec(statement));
const onObject =
  (statement: string, pick: (store: Store, specimen: Specimen) => string | undefined): Damage =>
  (home, specimen) =>
    inStore(home, (store) => {
      const changed = store.database.all(`${statement} WHERE hash = unhex(?) RETURNING 1`, pick(store, specimen) ?? "");
      expect(changed).toHaveLength(1);
    });
const [ALTER, DELETE] = [`UPDATE objects SET data = ${FLIPPED("data")}`, "DELETE FROM objects"];
const packIn = (home: string) => join(home, "packs", readdirSync(join(home, "packs"))[0] ?? "");
const pointAt = (store: Store, { id }: Specimen, op: string) => store.sessions.get(id).history.point(op);
const moreBin = (store: Store, specimen: Specimen) =>
  (store.trees.entry(pointAt(store, specimen, specimen.long).tree, "more.bin") as { hash: string }).hash;
const part = (index: number) => (store: Store, specimen: Specimen) =>
  [...store.objects.parts(moreBin(store, specimen))][index];
const longBody = (store: Store, { id, long }: Specimen) =>
  (store.sessions.get(id).history.op(long).body as { object: string }).object;

/** Spoils the start of the record that holds an object. */
const inRecord =
  (pick: (store: Store, specimen: Specimen) => string): Damage =>
  (home, specimen) => {
    const offset = inStore(home, (store) => store.objects.packs.find(pick(store, specimen))?.offset ?? 0);
    for (let at = 5; at < 12; at++) flip(packIn(home), offset + at, 0xff);
  };
/** Flips the first byte of a table's or an index's first page. */
export const inPage = (name: string) => (home: string) => {
  const find = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
  const [page = 0] = inStore(home, ({ database }) => database.column<number>(find, name));
  flip(join(home, "store.db"), (page - 1) * 2048);
};
const both =
  (...damages: Damage[]): Damage =>
  (home, specimen) => {
    for (const damage of damages) damage(home, specimen);
  };
const DOCUMENT = sql(`UPDATE document_chunks SET data = ${FLIPPED("data")}`);
const OP_TEXT = sql("UPDATE ops SET text = replace(text, 'first', 'frost')");

export const QUICK: Case[] = [
  ["a file's row is altered", onObject(ALTER, () => hashOf(TEXT.last)), CHECKOUT, "object", "checkout"],
  ["a chunk is altered", onObject(ALTER, part(1)), PEER, "object", "peer"],
  [
    "a tree node is deleted",
    onObject(DELETE, (store, one) => pointAt(store, one, one.long).tree),
    NONE,
    "object",
    "derived",
  ],
  [
    "a pack is cut short",
    (home) => truncateSync(packIn(home), statSync(packIn(home)).size - 300),
    NONE,
    "pack",
    "store",
  ],
  ["a document is altered", DOCUMENT, NONE, "document", "derived"],
  [
    "a point names another conversation",
    sql("UPDATE ops SET chat = chat - 1 WHERE chat > 1"),
    NONE,
    "index",
    "derived",
  ],
];

export const OTHERS: Case[] = [
  ["a file's row is deleted", onObject(DELETE, () => hashOf(TEXT.gone)), PEER, "object", "peer"],
  [
    "a row's size is altered",
    onObject("UPDATE objects SET size = 5", () => hashOf(TEXT.gone)),
    NONE,
    "object",
    "store",
  ],
  [
    "a row's hash is altered",
    onObject("UPDATE objects SET hash = randomblob(32)", () => hashOf(TEXT.gone)),
    NONE,
    "object",
    "store",
  ],
  ["a page of chunks is deleted", onObject(DELETE, part(0)), PEER, "object", "peer"],
  ["a list of pages is altered", onObject(ALTER, moreBin), PEER, "object", "peer"],
  ["a large body is altered", onObject(ALTER, longBody), PEER, "object", "peer"],
  ["every row of objects is deleted", sql(DELETE), PEER, "object", "peer"],
  ["a group of files is altered", inRecord(() => hashOf(TEXT.first)), PEER, "pack", "peer"],
  [
    "the group of the first tree is altered",
    inRecord((store, one) => pointAt(store, one, one.first).tree),
    CHECKOUT,
    "pack",
    "checkout",
  ],
  ["a large file's record is altered", (home) => flip(packIn(home), 150_000), CHECKOUT, "pack", "checkout"],
  ["a pack's index is altered", (home) => flip(packIn(home), -200), NONE, "pack", "store"],
  ["a pack is deleted", (home) => rmSync(packIn(home)), PEER, "pack", "peer"],
  ["a pack's row is deleted", sql("DELETE FROM packs"), NONE, "pack", "store"],
  [
    "a pack's row names another",
    sql("UPDATE packs SET name = replace(name, '.pack', 'x.pack')"),
    NONE,
    "pack",
    "store",
  ],
  [
    "a pack is there that no row names",
    (home) => copyFileSync(packIn(home), join(home, "packs", "a-b.pack")),
    NONE,
    "pack",
    "store",
  ],
  ["a document's bytes are deleted", sql("DELETE FROM document_chunks"), PEER, "document", "derived"],
  ["a document's row is deleted", sql("DELETE FROM documents"), NONE, "document", "derived"],
  ["a document's heads are altered", sql("UPDATE documents SET heads = 'f' || heads"), NONE, "document", "derived"],
  ["an op's text is altered in the index", OP_TEXT, NONE, "index", "derived"],
  ["an op is altered in both places", both(DOCUMENT, OP_TEXT), PEER, "op", "peer"],
  ["the last ops are lost in both places", both(DOCUMENT, sql("DELETE FROM ops WHERE seq > 6")), PEER, "index", "peer"],
  [
    "every copy of every op is lost",
    sql("DELETE FROM ops; DELETE FROM branches; DELETE FROM document_chunks"),
    PEER,
    "document",
    "peer",
  ],
  ["an op's row is deleted", sql("DELETE FROM ops WHERE seq = 3"), NONE, "index", "derived"],
  [
    "the index is empty, and a body is lost",
    both(onObject(DELETE, longBody), sql("DELETE FROM ops; DELETE FROM branches")),
    PEER,
    "index",
    "peer",
  ],
  ["a label is altered", sql("UPDATE ops SET label = 'other' WHERE label NOT NULL"), NONE, "index", "derived"],
  [
    "a position is altered",
    sql("UPDATE ops SET position = replace(position, 'main', 'mein')"),
    NONE,
    "index",
    "derived",
  ],
  [
    "a position is made up",
    sql(
      "INSERT INTO positions SELECT session, 'a:1', '{' FROM ops LIMIT 1; UPDATE ops SET position = '{' WHERE seq = 2",
    ),
    NONE,
    "index",
    "derived",
  ],
  ["a cell leads to itself", sql("UPDATE cells SET previous = id"), NONE, "index", "derived"],
  ["the cells are deleted", sql("DELETE FROM cells"), NONE, "index", "derived"],
  ["a branch's heads are no JSON", sql("UPDATE branches SET heads = '{' || heads"), NONE, "index", "derived"],
  [
    "a branch is made up",
    sql("INSERT INTO branches SELECT session, 'x', heads, 1 FROM branches LIMIT 1"),
    NONE,
    "index",
    "derived",
  ],
  [
    "a waiting op is made up",
    sql("INSERT INTO waiting SELECT session, 'a', text, 'b', 0 FROM ops LIMIT 1"),
    NONE,
    "index",
    "derived",
  ],
  ["the stat cache is altered", sql("UPDATE stats SET data = '{' || data"), NONE, "cache", "checkout"],
  [
    "a holding is altered",
    onObject("UPDATE holdings SET hash = randomblob(32)", () => hashOf(TEXT.gone)),
    NONE,
    "cache",
    "derived",
  ],
  ["a chunk's holding is deleted", onObject("DELETE FROM holdings", part(1)), NONE, "cache", "derived"],
  ["a checkout's head is altered", sql("UPDATE checkouts SET head = hex(randomblob(32))"), NONE, "checkout", "derived"],
  [
    "a folder's tree is altered",
    sql("UPDATE folders SET tree = lower(hex(randomblob(32)))"),
    NONE,
    "object",
    "checkout",
  ],
  ["a session's row is deleted", sql("DELETE FROM sessions"), NONE, "index", "derived"],
  ["a SQLite index is corrupt", inPage("ops_by_id"), NONE, "database", ""],
  ["the first page of the objects is corrupt", inPage("objects"), NONE, "database", ""],
  ["the first ten pages are zeroed", (home) => zero(join(home, "store.db"), 10 * 2048), NONE, "database", ""],
  ["the page of the sessions is corrupt", inPage("sessions"), NONE, "database", ""],
];

/** Each case is named by `verify`, and after a repair every point reads as it did. */
export function testKinds(cases: Case[]) {
  const make = specimenMaker();
  const made = {} as { specimen: Specimen };
  beforeAll(async () => {
    made.specimen = await make();
  });

  test.each(cases)(
    "verify finds that %s, and a repair restores every point",
    async (_, damage, sources, kind, source) => {
      const { specimen } = made;
      const home = copyOf(specimen, sources);
      damage(home, specimen);
      let opened = await open(home).catch(() => undefined);
      const found = await opened?.verify();
      expect(found?.problems.map((problem) => problem.kind) ?? ["database"]).toContain(kind);
      expect(found?.ok ?? false).toBe(false);
      if (!opened || kind === "database")
        opened = await Promise.resolve(opened?.close()).then(() => openSalvaged(home));
      const { ok, problems, repaired = [] } = await opened.verify({ repair: true });
      expect({ ok, problems }).toEqual({ ok: true, problems: [] });
      if (source) expect(repaired.map((one) => one.source)).toContain(source);
      await opened.close();
      const { engine, verify } = await open(home);
      expect(readPoints(engine, specimen.id, opsOf(specimen))).toEqual(specimen.points);
      expect((await verify({ rebuild: true })).problems).toEqual([]);
    },
  );
  return made;
}
