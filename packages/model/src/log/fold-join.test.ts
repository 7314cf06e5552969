import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { diverged } from "../../../../test/support/sides.ts";
import { headsAfter } from "./graph.ts";

test("concurrent runs stay in one piece, and whoever wrote the anchor goes on first, whatever the clocks say", () => {
  const log = new MemoryLog();
  const anchor = log.say(log.root, "anchor", { author: "a" });
  const run = (author: string, time: number) =>
    log.say(log.say(anchor, `${author}1`, { author, time }), `${author}2`, { author, time: -time });
  const join = log.join(run("c", 5), run("a", 9), run("b", 1));
  expect(log.chat(log.say(join, "end"))).toEqual(["anchor", "a1", "a2", "b1", "b2", "c1", "c2", "end"]);
});

test("a join does not bring back a removed message, but keeps one that a side restored", () => {
  const log = new MemoryLog();
  const said = log.say(log.root, "1");
  const removed = log.rewind(said, log.root, undefined, { author: "b" });
  expect(log.chat(log.join(removed, log.say(said, "2")))).toEqual(["2"]);
  expect(log.chat(log.join(removed, log.undo(log.rewind(said, log.root))))).toEqual(["1"]);
});

test("a message that two sides restored shows once", () => {
  const log = new MemoryLog();
  const said = log.say(log.root, "1");
  const removed = log.rewind(said, log.root);
  const join = log.join(log.rewind(removed, said), log.rewind(removed, said, undefined, { author: "b" }));
  expect([log.chat(join), log.chat(log.rewind(join, removed))]).toEqual([["1"], []]);
});

function twoSides() {
  const { log, heads } = diverged({ both: "0", neither: "0" }, [
    { both: "1", one: "1" },
    { both: "2", "d/two": "2" },
  ]);
  const parents = heads.toSorted();
  const join = (body: object, fields = {}) =>
    log.addText({
      kind: "branch.joined",
      parents,
      author: undefined,
      time: undefined,
      body: { merge: 99, ...body },
      ...fields,
    });
  const set = (path: string, before = log.entry(parents[0] ?? "", path)) => ({ path, before, after: log.file("set") });
  return { log, parents, join, set };
}

test("a join's recorded outcome holds, whatever this version would have merged", () => {
  const { log, join, set } = twoSides();
  expect(log.files(join({ changes: [set("both")] }).id)).toEqual({ both: "set", neither: "0", one: "1", "d/two": "2" });
});

const invalid: [string, (sides: ReturnType<typeof twoSides>) => [body: object, fields?: object]][] = [
  ["neither, which no side changed", ({ set }) => [{ changes: [set("neither")] }]],
  ["new, which no side changed", ({ set }) => [{ changes: [set("new")] }]],
  ["misstates what both held", ({ set }) => [{ changes: [set("both", null)] }]],
  ["changes a path twice", ({ set }) => [{ changes: [set("both"), set("both")] }]],
  ["a file and a folder", ({ set }) => [{ changes: [set("one/x.conflict-01234567")] }]],
  ["nothing about the conversation", ({ log }) => [{ removed: [{ message: log.root }] }]],
  ["sorted", ({ parents }) => [{}, { parents: parents.toReversed() }]],
  ["on its branch", () => [{}, { branch: "other" }]],
  ["malformed", () => [{ merge: "one" }]],
];

test.each(invalid)("an invalid join (%s) is no head, and sets nothing", (problem, make) => {
  const sides = twoSides();
  const { log, parents } = sides;
  const point = sides.join(...make(sides));
  expect(point.problem).toContain(problem);
  expect(headsAfter(log.history, parents, point)).toEqual(parents);
  expect(log.files(point.id)).toMatchObject({ neither: "0", one: "1", "d/two": "2" });
  expect(Object.values(log.files(point.id))).not.toContain("set");
});
