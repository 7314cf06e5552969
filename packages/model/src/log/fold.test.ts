import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { hashOf } from "../objects.ts";
import { foldOp } from "./fold.ts";
import { headsAfter } from "./graph.ts";
import { type Op, parseOp, writeOp } from "./op-text.ts";

test("a stock client's op is a message, and its id is the hash of its text", () => {
  const log = new MemoryLog();
  const text = `{"v":1, "kind":"message.appended","parents":["${log.root}"],"branch":"main","author":"ada","time":1,"body":{"role":"user","content":[{"type":"text","text":"hello"}]}}`;
  expect(log.fold(parseOp(text) as Op)).toBe(hashOf(text));
  expect(log.chat(hashOf(text))).toEqual(["hello"]);
});

test("a body over 4 KB is stored as an object", () => {
  const log = new MemoryLog();
  const body = { role: "user" as const, content: [{ type: "text" as const, text: "x".repeat(5000) }] };
  const op = writeOp(
    log.objects,
    { parents: [log.root], branch: "main", author: "a", time: 0 },
    { kind: "message.appended", body },
  );
  expect(JSON.parse(op.text).body).toEqual({ object: hashOf(JSON.stringify(body)) });
  expect(log.history.reading(log.fold(op)).body).toEqual(body);
});

test("a restored message returns to its place, before what was said since", () => {
  const log = new MemoryLog();
  const first = log.say(log.root, "1");
  const second = log.say(first, "2");
  const later = log.say(log.rewind(second, first), "3");
  expect(log.chat(later)).toEqual(["1", "3"]);
  const restored = log.addText({ kind: "context.restored", parents: [later], body: { added: [{ message: second }] } });
  expect(log.chat(restored.id)).toEqual(["1", "2", "3"]);
});

test("an unknown kind still applies its effect", () => {
  const log = new MemoryLog();
  const changes = [{ path: "a", before: null, after: log.file("1") }];
  expect(log.files(log.addText({ kind: "future.kind", parents: [log.root], body: { changes, more: 1 } }).id)).toEqual({
    a: "1",
  });
});

test("an op waits for its parent, and for the messages that it names", () => {
  const log = new MemoryLog();
  const absent = hashOf("absent");
  const header = { branch: "main", author: "a", time: 0 };
  const fold = (parent: string, body: object) =>
    foldOp(log.history, writeOp(log.objects, { ...header, parents: [parent] }, { kind: "snapshot.taken", body }));
  expect(fold(absent, {})).toEqual({ waitsFor: [absent] });
  expect(fold(log.root, { added: [{ message: absent }] })).toMatchObject({
    waitsFor: expect.arrayContaining([absent]),
  });
});

const patch = (path: string, before: unknown, after: unknown) => ({
  kind: "file.patched",
  body: { changes: [{ path, before, after }] },
});
const invalid: [string, (log: MemoryLog, parent: string) => object][] = [
  ["unsafe path", (log) => patch("../x", null, log.file("x"))],
  ["unsafe path", (log) => patch(".git/hooks/pre-commit", null, log.file("x"))],
  ["misstates what a held", (log) => patch("a", log.file("other"), null)],
  ["a file and a folder at a", (log) => patch("a/b", null, log.file("x"))],
  ["malformed", (log) => patch("b", null, log.file("x", 0o4755))],
  ["malformed", () => ({ kind: "message.appended", body: { role: "pirate", content: [] } })],
  [
    "nested over 256 deep",
    (log) => ({
      kind: "x",
      body: { object: log.objects.put(Buffer.from(`{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`)) },
    }),
  ],
  ["had not seen", () => ({ kind: "x", body: { removed: [{ message: hashOf("unseen") }] } })],
  ["names no message", (log) => ({ kind: "x", body: { added: [{ message: log.root }] } })],
  ["is not the tree", () => ({ kind: "snapshot.taken", body: { tree: hashOf("other") } })],
  ["lacks an author", () => ({ kind: "snapshot.taken", body: {}, author: "a\u001b[2J" })],
  ["several parents", (log, parent) => ({ kind: "snapshot.taken", body: {}, parents: [parent, log.root] })],
  ["needs a newer Respool", () => ({ v: 2, kind: "snapshot.taken", body: {} })],
];

test.each(invalid)("an invalid op (%s) has no effect, is no head, and can still be a parent", (problem, fields) => {
  const log = new MemoryLog();
  const parent = log.say(log.write(log.root, { a: "1" }), "before");
  const point = log.addText({ parents: [parent], ...fields(log, parent) });
  expect(point.problem).toContain(problem);
  expect(headsAfter(log.history, [parent], point)).toEqual([parent]);

  const child = log.say(point.id, "after");
  expect([log.chat(child), log.files(child)]).toEqual([["before", "after"], { a: "1" }]);
  expect(headsAfter(log.history, [parent], log.history.point(child))).toEqual([child]);
});

test.each([
  "",
  "{",
  "[]",
  "null",
  '{"v":1,"kind":"x","branch":"main"}',
  '{"v":1,"kind":"x","branch":"main","parents":["1"]}',
])("%j is no op", (text) => expect(parseOp(text)).toEqual({ malformed: expect.any(String) }));
