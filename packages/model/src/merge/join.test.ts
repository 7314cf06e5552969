import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { Random } from "../../../../test/support/random.ts";
import { diverged, divergedText, lines, shown } from "../../../../test/support/sides.ts";
import { EMPTY_FOLDER } from "../files/entry.ts";
import { writeJoin } from "./join.ts";

const link = (target: string) => ({ type: "symlink" as const, target });

test("a join has no author or time, and does not depend on the order of its heads", () => {
  const { log, heads, join } = divergedText("a b c", "A b c", "a b C");
  expect(writeJoin(log.history, "main", heads.toReversed()).id).toBe(join);
  expect(log.history.point(join)).toMatchObject({ author: null, time: null });
});

test("a join records only the paths that it had to merge", () => {
  const { log, join } = diverged({ a: "1", b: "1" }, [
    { a: "2", same: "x" },
    { b: null, same: "x" },
  ]);
  expect(log.files(join)).toEqual({ a: "2", same: "x" });
  expect(log.history.reading(join).body).toEqual({ merge: expect.any(Number) });
});

test("bytes that are not UTF-8 merge by line, and come through unchanged", () => {
  const log = new MemoryLog();
  const f = (text: string) => ({ f: log.file(Buffer.from(text, "latin1")) });
  const { join } = diverged(f("\xff\n-\n\xfe\n"), [f("\xc3\n-\n\xfe\n"), f("\xff\n-\n\x85")], log);
  expect(log.entry(join, "f")).toEqual(f("\xc3\n-\n\x85").f);
});

test("mode and content merge separately, and so does each permission bit", () => {
  const log = new MemoryLog();
  const sides = [log.file("1", 0o744), log.file("2"), log.file("1", 0o640)].map((f) => ({ f }));
  expect(log.entry(diverged({ f: "1" }, sides, log).join, "f")).toEqual(log.file("2", 0o740));
});

test("a change of mode reaches a file in conflict", () => {
  const { log, start, join, read } = divergedText("a", "X", "Y");
  const all = log.join(join, log.write(start, { f: log.file("a\n", 0o755) }));
  expect([read(all), log.entry(all, "f")]).toEqual(["[X|Y]", expect.objectContaining({ mode: 0o755 })]);
});

test("two new files of one name conflict, and hold both texts", () => {
  const { log, join } = diverged({}, [{ f: lines("title one") }, { f: lines("title two") }]);
  expect([shown(log.files(join).f), log.conflicts(join)]).toEqual(["title [one|two]", { f: 2 }]);
});

test("of two binary files one keeps the path, and the other lands beside it", () => {
  const { log, join } = diverged({ "a.png": "\0" }, [{ "a.png": "\0one" }, { "a.png": "\0two" }]);
  expect(Object.keys(log.files(join))).toEqual([expect.stringMatching(/^a\.conflict-\w{8}\.png$/), "a.png"]);
  expect([Object.values(log.files(join)).sort(), log.conflicts(join)]).toEqual([["\0one", "\0two"], { "a.png": 2 }]);
});

test("a binary side that goes on working replaces its copy", () => {
  const { log, heads, join } = diverged({ f: "\0" }, [{ f: "\0one" }, { f: "\0two" }]);
  const later = log.join(join, log.write(heads[0], { f: "\0three" }), log.write(heads[1], { f: "\0four" }));
  expect([Object.values(log.files(later)).sort(), log.conflicts(later)]).toEqual([["\0four", "\0three"], { f: 2 }]);
});

test("a copy that was cleared away does not come back from another join of the same sides", () => {
  const { log, heads, join } = diverged({ f: "\0" }, [{ f: "\0one" }, { f: "\0two" }]);
  const resolved = log.write(join, { [Object.keys(log.files(join))[1] ?? ""]: null, f: "\0both" });
  const other = log.join(heads[0], log.say(heads[1], "meanwhile"));
  expect(log.files(log.join(resolved, other))).toEqual({ f: "\0both" });
});

test.each([
  ["another target", link("two")],
  ["a file", "text\n"],
])("a symlink conflicts with %s, and both stay", (_, other) => {
  const { log, join } = diverged({ f: link("base") }, [{ f: link("one") }, { f: other }]);
  expect([Object.keys(log.files(join)).length, log.conflicts(join)]).toEqual([2, { f: 2 }]);
});

test("an edit beats a delete, as a conflict, and the deletion of its neighbours stands", () => {
  const { log, join } = diverged({ "d/f": "1", "d/g": "1" }, [{ "d/f": null, "d/g": null }, { "d/f": "2" }]);
  expect([log.files(join), log.conflicts(join)]).toEqual([{ "d/f": "2" }, { "d/f": 2 }]);
});

test("edits that merge with each other beat a delete together", () => {
  const { log, join } = diverged({ f: lines("a b c") }, [{ f: null }, { f: lines("A b c") }, { f: lines("a b C") }]);
  expect([log.files(join), log.conflicts(join)]).toEqual([{ f: lines("A b C") }, { f: 2 }]);
});

test("where a file meets a folder, the folder keeps the path and the file lands beside it", () => {
  const { log, join } = diverged({ "d/f": "1" }, [{ "d/f": null, d: "file" }, { "d/f": "2" }]);
  const [, beside = ""] = Object.keys(log.files(join));
  expect(log.files(join)).toEqual({ "d/f": "2", [beside]: "file" });
  expect(log.conflicts(join)).toEqual({ "d/f": 2, [beside]: 2 });
});

test("later edits follow a file that a folder displaced, and it stays a conflict", () => {
  const { log, heads, join } = diverged({}, [{ d: lines("a b c") }, { "d/f": "1" }]);
  const later = log.join(join, log.write(heads[0], { d: lines("a b C") }));
  expect(Object.values(log.files(later))).toEqual(["1", lines("a b C")]);
  expect(log.conflicts(later)).toEqual(log.conflicts(join));
});

test("an empty folder gives way to a file, or fills", () => {
  const { log, join } = diverged({}, [
    { a: EMPTY_FOLDER, b: EMPTY_FOLDER },
    { a: "file", "b/f": "inner" },
  ]);
  expect([log.files(join), log.conflicts(join)]).toEqual([{ a: "file", "b/f": "inner" }, {}]);
});

test("in a criss-cross, the base is the merge of the bases", () => {
  const { log, heads, edit, read } = divergedText("a - b - c", "A - b - c", "a - B - c");
  const [one, two] = [log.join(log.say(heads[0], "1"), heads[1]), log.join(heads[0], log.say(heads[1], "2"))];
  // Against either base alone, one of these two reverts would look like no change.
  expect(read(log.join(edit(one, "A", "a"), edit(edit(two, "B", "b"), "c", "C")))).toBe("a - b - C");
});

test("two agents that keep crossing on their own lines never conflict, however deep the bases", () => {
  const { log, heads, edit, read } = divergedText("a - b", "a0 - b", "a - b0");
  let [one, two] = heads;
  for (let round = 0; round < 30; round++) {
    const [seenByOne, seenByTwo] = [log.join(log.say(one, "1"), two), log.join(one, log.say(two, "2"))];
    [one, two] = [edit(seenByOne, `a${round}`, `a${round + 1}`), edit(seenByTwo, `b${round}`, `b${round + 1}`)];
  }
  expect(read(log.join(one, two))).toBe("a30 - b30");
});

test("a file of over a million lines is merged as a whole", () => {
  const long = "\n".repeat(1_000_001);
  const { log, join } = diverged({ f: long }, [{ f: `a${long}` }, { f: `${long}z` }]);
  expect([Object.keys(log.files(join)).length, log.conflicts(join)]).toEqual([2, { f: 2 }]);
});

const lockfile = Array.from({ length: 45_100 }, (_, at) => [
  `    "node_modules/package-${at}": {\n`,
  `      "version": "1.${at % 40}.0",\n`,
  `      "integrity": "sha512-${String(at).padStart(56, "A")}",\n`,
  "    },\n",
]);
const bumped = (every: number, offset: number) =>
  lockfile.map((entry, at) => (at % every === offset ? entry.join("").replace('.0"', '.1"') : entry.join(""))).join("");
const random = new Random(1);
const noise = () => Array.from({ length: 500_000 }, () => `${"-".repeat(12)}${random.int(4)}\n`).join("");

test.each([
  ["scattered edits", () => [bumped(1, 1), bumped(20, 0), bumped(20, 10)], () => bumped(10, 0)],
  ["an edit to every entry", () => [bumped(1, 1), bumped(2, 0), bumped(2, 1)], () => bumped(1, 0)],
  [
    "entries shuffled",
    () => [lockfile, random.shuffled(lockfile), lockfile.toReversed()].map((all) => all.flat().join("")),
  ],
  ["no line that is rare", () => [noise(), noise(), noise()]],
])("a 7 MB lockfile merges in bounded time and memory: %s", (_, texts, expected = undefined) => {
  const [base = "", ...sides] = texts();
  expect(base.length).toBeGreaterThan(7e6 - 1);
  const [started, memory] = [process.cpuUsage(), process.resourceUsage().maxRSS];
  const { log, join } = diverged(
    { f: base },
    sides.map((f) => ({ f })),
  );
  expect(process.cpuUsage(started).user / 1e6).toBeLessThan(15);
  expect((process.resourceUsage().maxRSS - memory) / 1024).toBeLessThan(600);
  expect(log.conflicts(join)).toEqual(expected ? {} : { f: 2 });
  if (expected) expect(log.files(join).f === expected()).toBe(true);
});
