import * as Automerge from "@automerge/automerge";
import { expect, test } from "vitest";
import { readSaved } from "./saved-document.ts";

type Segment = { format: unknown; ops: unknown[] };

const entry = (text: string) => new Automerge.ImmutableString(text);
const segment = () => Automerge.from<Segment>({ format: 1, ops: [entry("a"), entry("b")] });
const add = (document: Automerge.Doc<Segment>) => Automerge.change(document, ({ ops }) => ops.push(entry("c")));

test.each<[string, (document: Segment) => unknown, string[], number]>([
  ["an added entry", ({ ops }) => ops.push(entry("c")), ["a", "b", "c"], 0],
  ["a plain string", ({ ops }) => ops.push("c"), ["a", "b", "c"], 0],
  ["a deleted entry", ({ ops }) => ops.pop(), ["a", "b"], 1],
  ["an overwritten entry", ({ ops }) => (ops[0] = entry("c")), ["a", "b"], 1],
  ["an entry swapped for another", ({ ops }) => ops.splice(0, 1, entry("c")), ["a", "b", "c"], 1],
  ["a replaced list", (document) => (document.ops = [entry("c")]), ["a", "b", "c"], 1],
  ["an entry in another list", (document) => (document.format = [entry("c")]), ["a", "b", "c"], 1],
])("a saved document with %s gives every entry ever inserted", (_, edit, ops, erasures) => {
  const document = Automerge.change(segment(), edit);
  expect(readSaved(Automerge.save(document))).toEqual({
    heads: Automerge.getHeads(document),
    insertions: { ops, segments: [], erasures },
  });
});

test("changes that follow a snapshot are read with it", () => {
  const document = segment();
  const [snapshot, heads] = [Automerge.save(document), Automerge.getHeads(document)];
  const saved = readSaved(Buffer.concat([snapshot, Automerge.saveSince(add(document), heads)]));
  expect(saved?.insertions.ops).toEqual(["a", "b", "c"]);
});

test("bytes that are not exactly one whole document are refused", () => {
  const document = segment();
  const snapshot = Automerge.save(document);
  const orphan = Automerge.getLastLocalChange(add(add(document))) as Uint8Array;
  const tails = [Buffer.from("tail"), orphan.subarray(0, -1), orphan];
  const cases = [new Uint8Array(), snapshot.subarray(0, -1), ...tails.map((tail) => Buffer.concat([snapshot, tail]))];
  for (const data of cases) expect(readSaved(data)).toBeUndefined();
});
