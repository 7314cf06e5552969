import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { diverged, lines, shown } from "../../../../test/support/sides.ts";

const WHOLE = lines("one two three four five six");
const CUT = lines("one two four five six");
const DISPUTED = "one two [|three] four five six";

/** The edit follows the rename to `b` on both sides. In their base, it stays with its author's own rename to `c`. */
function twoRenames(restore: (log: MemoryLog, parent: string, to: string) => string) {
  const { log, heads } = diverged({ a: WHOLE }, [{ a: CUT }, { a: null, b: WHOLE }]);
  const [cut, toB] = heads;
  const toC = log.write(cut, { a: null, c: lines("one two four five SIX") });
  const restored = log.join(restore(log, log.join(cut, toB), toB), toC);
  return { log, restored, other: log.join(log.join(cut, log.say(toB, "meanwhile")), toC) };
}

/** Two authors make one removal and take it back, and each hears of the other's removal only. */
function crossed(whole: string, cut: string | null) {
  const { log, start, heads } = diverged({ f: whole }, [{ f: cut }, { f: cut }]);
  const [one, two] = [heads[0], heads[1]].map((head) => log.rewind(head, start)) as [string, string];
  return { log, one: log.join(one, heads[1]), two: log.join(two, heads[0]), removals: heads };
}

test.each([
  ["a rewind", (log: MemoryLog, parent: string, to: string) => log.rewind(parent, to)],
  ["an edit", (log: MemoryLog, parent: string) => log.write(parent, { b: WHOLE })],
])("a line that %s restored outlasts its removal, when the file was renamed twice", (_, restore) => {
  const { log, restored, other } = twoRenames(restore);
  // A deletion anywhere has the ops read, where no rewind does.
  const join = log.join(restored, log.write(other, { c: null }));
  expect([shown(log.files(join).b), log.conflicts(join)]).toEqual([DISPUTED, { b: 2 }]);
});

test("a restored line comes back at the file's new name, and no other edit is disputed", () => {
  const { log, restored, other } = twoRenames((log, parent, to) => log.rewind(parent, to));
  const join = log.join(restored, log.write(other, { b: null, c: null, d: lines("ONE two four five six") }));
  expect([shown(log.files(join).d), log.conflicts(join)]).toEqual([DISPUTED.replace("one", "ONE"), { d: 2 }]);
});

test("a restored file does not give way to one that was made while it was gone", () => {
  const { log, start, heads } = diverged({ a: WHOLE }, [{ a: null }, { a: null, b: WHOLE }]);
  const [deleted, renamed] = heads;
  const join = log.join(
    log.join(log.rewind(deleted, start), renamed),
    log.rewind(renamed, start),
    log.write(deleted, { a: "new\n" }),
  );
  expect([shown(log.files(join).a), log.conflicts(join)]).toEqual(["[new|one two three four five six]", { a: 2 }]);
});

test.each([
  ["a line", WHOLE, CUT, DISPUTED],
  ["a file", WHOLE, null, shown(WHOLE)],
  ["a binary file", "\0", null, "\0"],
])("%s that neither side has comes back once every removal is taken back", (_, whole, cut, expected) => {
  const { log, one, two } = crossed(whole, cut);
  expect([log.files(one).f ?? null, log.files(two).f ?? null]).toEqual([cut, cut]);
  const join = log.join(one, two);
  expect([shown(log.files(join).f), log.conflicts(join)]).toEqual([expected, { f: 2 }]);
});

test("a removal that nobody took back stands, also once every side has seen it", () => {
  const { log, one, removals } = crossed(WHOLE, CUT);
  const other = log.write(log.join(...removals), { f: lines("one two four five SIX") });
  const join = log.join(one, other);
  expect([log.files(join), log.conflicts(join)]).toEqual([{ f: lines("one two four five SIX") }, {}]);
});

test("a line that came back stays away once the conflict is resolved against it", () => {
  const { log, one, two } = crossed(WHOLE, CUT);
  const resolved = log.write(log.join(one, two), { f: CUT });
  const join = log.join(resolved, log.write(one, { f: lines("one two four five SIX") }));
  expect([log.files(join), log.conflicts(join)]).toEqual([{ f: lines("one two four five SIX") }, {}]);
});

test("an overruled rewind brings back no line", () => {
  const log = new MemoryLog();
  const start = log.write(log.root, { f: CUT });
  const added = log.write(start, { f: WHOLE });
  const removed = log.write(added, { f: lines("one two four five SIX") });
  const join = log.join(log.rewind(removed, added), log.rewind(removed, start));
  expect([log.files(join), log.conflicts(join)]).toEqual([{ f: CUT }, {}]);
});
