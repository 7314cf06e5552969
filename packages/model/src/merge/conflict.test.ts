import { expect, test } from "vitest";
import type { MemoryLog } from "../../../../test/support/memory-log.ts";
import { diverged, divergedText, lines, shown } from "../../../../test/support/sides.ts";
import { conflictOf, type FileEntry } from "../files/entry.ts";
import { takeSide } from "./conflict.ts";
import { writeMarkers } from "./markers.ts";
import { mergeEntries } from "./merge-entries.ts";
import { mergeTrees } from "./merge-trees.ts";

/** What taking each side of `f` gives. */
function takes(log: MemoryLog, id: string) {
  const entry = log.entry(id, "f") as FileEntry;
  const taken = entry.conflict?.sides.map((_, index) => takeSide(log.objects, entry, index) as FileEntry | null);
  return taken?.map((file) => file && `${log.objects.get(file.hash)}`);
}

test("three sides on one line are one conflict, whoever met first", () => {
  const { log, heads, join, read } = divergedText("a b c", "a X c", "a Y c", "a Z c");
  const [x, y, z] = heads;
  expect([read(join), log.conflicts(join)]).toEqual(["a [X|Y|Z] c", { f: 3 }]);
  for (const staged of [
    log.join(log.join(x, y), z),
    log.join(x, log.join(y, z)),
    log.join(log.join(x, y), log.join(y, z)),
  ])
    expect(log.entry(staged, "f")).toEqual(log.entry(join, "f"));
});

test("six sides are one conflict too", () => {
  const { log, join, read } = divergedText("a", ..."UVWXYZ");
  expect([read(join), log.conflicts(join)]).toEqual(["[U|V|W|X|Y|Z]", { f: 6 }]);
});

test("a side that edits elsewhere is no side of the conflict", () => {
  const { log, join, read } = divergedText("a b c", "X b c", "Y b c", "a b C");
  expect([read(join), takes(log, join)?.sort()]).toEqual(["[X|Y] b C", [lines("X b C"), lines("Y b C")]]);
});

test("a side that has not seen the conflict replaces its own section, or ends it by stepping aside", () => {
  const { log, heads, join, edit, read } = divergedText("a b c", "a X c", "a Y c");
  expect(read(log.join(join, edit(heads[0], "X", "X2")))).toBe("a [X2|Y] c");
  const aside = log.join(join, edit(heads[0], "X", "b"));
  expect([read(aside), log.conflicts(aside)]).toEqual(["a Y c", {}]);
});

test("edits around and inside one conflict merge, and it keeps two sides", () => {
  const { log, join, edit, read } = divergedText("a - b - c", "a - X - c", "a - Y - c");
  const later = log.join(edit(edit(join, "a", "A"), "X", "X2"), edit(edit(join, "c", "C"), "Y", "Y2"));
  expect([read(later), log.conflicts(later)]).toEqual(["A - [X2|Y2] - C", { f: 2 }]);
});

test("a third side joins a conflict that was edited", () => {
  const { log, start, join, edit, read } = divergedText("a - b", "a - X", "a - Y");
  const later = log.join(edit(edit(join, "a", "A"), "X", "X2"), edit(start, "b", "Z"));
  expect([read(later), log.conflicts(later)]).toEqual(["A - [X2|Y|Z]", { f: 3 }]);
});

test("a side stays one author's through every block, while others edit", () => {
  const { log, heads, join, edit } = divergedText("a 1 2 b", "X 1 2 XX", "Y 1 2 YY");
  const later = log.join(edit(join, "Y", "Y2"), edit(heads[0], "XX", "XX2"));
  expect(takes(log, later)?.sort()).toEqual([lines("X 1 2 XX2"), lines("Y2 1 2 YY")]);
});

test("a resolution stands against work elsewhere, whether or not its author saw the conflict", () => {
  const { log, heads, join, edit, read } = divergedText("a - b - c", "a - X - c", "a - Y - c");
  const later = log.join(log.write(join, { f: lines("a - XY - c") }), edit(join, "a", "A"), edit(heads[1], "c", "C"));
  expect([read(later), log.conflicts(later)]).toEqual(["A - XY - C", {}]);
});

test("two people may each resolve one block", () => {
  const { log, join, read } = divergedText("a - b", "X - P", "Y - Q");
  const blocks = log.files(join).f?.split("-\n") ?? [];
  const later = log.join(log.write(join, { f: `XY\n-\n${blocks[1]}` }), log.write(join, { f: `${blocks[0]}-\nPQ\n` }));
  expect([read(later), log.conflicts(later)]).toEqual(["XY - PQ", {}]);
});

test.each([
  ["alike land once", "XY", "XY", "XY"],
  ["that differ conflict, without the old sides", "XY", "YX", "[XY|YX]"],
  ["for opposite sides conflict", "X", "Y", "[X|Y]"],
])("resolutions %s", (_, one, two, expected) => {
  const { log, join, read } = divergedText("a", "X", "Y");
  const resolutions = [one, two].map((text, time) => log.write(join, { f: lines(text) }, { time }));
  expect(read(log.join(...resolutions))).toBe(expected);
});

test("a resolution conflicts with a new edit of a section that it replaced", () => {
  const { log, join, edit, read } = divergedText("a", "X", "Y");
  expect(read(log.join(log.write(join, { f: lines("XY") }), edit(join, "X", "X2")))).toBe("[X2|XY]");
});

test("keeping a deleted file conflicts with deleting it again", () => {
  const { log, join } = diverged({ f: "1" }, [{ f: null }, { f: "2" }]);
  const change = { path: "f", before: log.entry(join, "f"), after: log.file("2") };
  const kept = log.add([join], { kind: "file.patched", body: { changes: [change] } });
  const later = log.join(kept, log.write(join, { f: null }));
  expect([log.files(later), log.conflicts(later)]).toEqual([{ f: "2" }, { f: 2 }]);
});

test("an edited conflict beats a delete with its edits", () => {
  const { log, join, edit, read } = divergedText("a - b", "a - X", "a - Y");
  const later = log.join(edit(join, "a", "A"), log.write(join, { f: null }));
  expect([read(later), takes(log, later)?.at(-1)]).toEqual(["A - [X|Y]", null]);
});

test("a conflict lasts until its own markers have gone, whatever the file quotes", () => {
  const quoted = writeMarkers([["x\n", "y\n"]]);
  const { log, join } = diverged({ f: `${quoted}a\n` }, [{ f: `${quoted}X\n` }, { f: `${quoted}Y\n` }]);
  expect(takes(log, join)?.sort()).toEqual([`${quoted}X\n`, `${quoted}Y\n`]);
  expect(log.conflicts(log.write(join, { f: `more\n${log.files(join).f}` }))).toEqual({ f: 2 });
  expect(log.conflicts(log.write(join, { f: `${quoted}XY\n` }))).toEqual({});
});

test("taking a side keeps what merged cleanly, and what was edited since", () => {
  const { log, join, edit } = divergedText("a - b - c - d", "A - X - c - d", "a - Y - C - d");
  expect(takes(log, edit(join, "d", "D"))?.sort()).toEqual([lines("A - X - C - D"), lines("A - Y - C - D")]);
});

test("side N is the Nth section of each block, where blocks have different sides", () => {
  const { log, join } = divergedText("a - b", "X - b", "Y - P", "a - Q");
  const sections = [...(log.files(join).f ?? "").matchAll(/^[XYPQ]$/gm)].flat();
  expect(takes(log, join)).toEqual([0, 1].map((side) => lines(`${sections[side]} - ${sections[2 + side]}`)));
});

test.each([
  ["CRLF", "a\r\nb\r\n", ["a\r\nX\r\n", "a\r\nY\r\n"]],
  ["no final newline", "a\nb", ["a\nX", "a\nY\n"]],
  ["CRLF and no final newline", "a\r\nb", ["a\r\nX", "a\r\nY"]],
  ["binary", "\0", ["\0X", "\0Y"]],
  ["deleted", "a", ["X", null]],
])("taking a side gives its very bytes: %s", (_, base, sides) => {
  const { log, join } = diverged(
    { f: base },
    sides.map((f) => ({ f })),
  );
  expect(takes(log, join)?.sort()).toEqual(sides);
});

test("taking back the merge that made a conflict removes it, and keeps later edits", () => {
  const { log, heads, join, edit } = divergedText("a - b", "a - X", "a - Y");
  const [base, ours, theirs] = [join, edit(join, "a", "A"), heads[0]].map((id) => log.history.point(id).tree);
  const entry = log.trees.entry(mergeTrees(log.trees, base ?? "", ours ?? "", theirs ?? ""), "f") as FileEntry;
  expect([shown(`${log.objects.get(entry.hash)}`), entry.conflict]).toEqual(["A - X", undefined]);
});

test("deleting the side that holds the path does not delete the sides beside it", () => {
  const { log, join } = diverged({}, [{ f: "\0one" }, { f: "two" }, { f: "three" }]);
  const entry = log.entry(join, "f") as FileEntry;
  const { sides = [] } = entry.conflict ?? {};
  const pooled = { ...entry, conflict: { sides, bases: [null, log.file("another base")] } };
  expect(conflictOf(mergeEntries(log.objects, sides[0] ?? null, pooled, null))?.sides).toEqual([...sides, null]);
});

test("a file that one side restored does not cancel the base of another side's conflict", () => {
  const { log, start, heads } = diverged({ f: "old\n" }, [{ f: null }, { f: "new\n" }]);
  const join = log.join(log.rewind(heads[0], start), log.join(...heads));
  expect(shown(log.files(join).f)).toBe("[new|old]");
});
