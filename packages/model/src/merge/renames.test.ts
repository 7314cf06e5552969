import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { diverged, lines, shown } from "../../../../test/support/sides.ts";

const BASE = "one two three four five six seven eight nine ten";
/** The base, with these words in capitals. */
const text = (...words: string[]) => lines(words.reduce((all, word) => all.replace(word, word.toUpperCase()), BASE));
const UNRELATED = lines("something else entirely");

test.each([
  ["an exact rename", [{ a: null, b: text() }, { a: text("two") }], { b: text("two") }],
  ["a rename with edits", [{ a: null, "d/b": text("nine") }, { a: text("two") }], { "d/b": text("two", "nine") }],
  [
    "the same rename on both sides",
    [
      { a: null, b: text("nine") },
      { a: null, b: text("two") },
    ],
    { b: text("two", "nine") },
  ],
  [
    "a rename, from two sides",
    [{ a: null, b: text() }, { a: text("two") }, { a: text("six") }],
    { b: text("two", "six") },
  ],
  [
    "a rename to the closer of two copies",
    [{ a: null, b: text("six", "ten"), c: text("ten") }, { a: text("two") }],
    { b: text("six", "ten"), c: text("two", "ten") },
  ],
  ["a rename into a folder of the old name", [{ a: null, "a/a": text() }, { a: text("two") }], { "a/a": text("two") }],
])("edits follow %s", (_, sides, expected) => {
  const { log, join } = diverged({ a: text() }, sides);
  expect([log.files(join), log.conflicts(join)]).toEqual([expected, {}]);
});

test("a change of mode follows a rename, also one that both sides made", () => {
  const log = new MemoryLog();
  const renamed = { a: null, b: text("two") };
  for (const other of [{ a: log.file(text(), 0o600) }, { a: null, b: log.file(text(), 0o600) }])
    expect(log.entry(diverged({ a: text() }, [renamed, other], log).join, "b")).toEqual(log.file(text("two"), 0o600));
});

test("overlapping edits conflict at the new name", () => {
  const { log, join } = diverged({ a: text() }, [{ a: null, b: text("one") }, { a: text().replace("one", "1") }]);
  expect([shown(log.files(join).b), log.conflicts(join)]).toEqual([BASE.replace("one", "[1|ONE]"), { b: 2 }]);
});

test("an unrelated new file is no rename", () => {
  const { log, join } = diverged({ a: text() }, [{ a: null, b: UNRELATED }, { a: text("two") }]);
  expect([log.files(join), log.conflicts(join)]).toEqual([{ a: text("two"), b: UNRELATED }, { a: 2 }]);
});

test("a renamed file does not give way to an unrelated one of its new name", () => {
  for (const other of [UNRELATED, lines("or this"), lines("or that"), lines("or another")]) {
    const { log, join } = diverged({ a: text() }, [
      { a: null, b: text() },
      { a: null, b: other },
    ]);
    expect(log.conflicts(join)).toEqual({ b: 2 });
  }
});

test("renames to different names keep both, and a rename beats a delete", () => {
  const { log, join } = diverged({ a: text() }, [{ a: null, b: text() }, { a: null, c: text() }, { a: null }]);
  expect(log.files(join)).toEqual({ b: text(), c: text() });
});

test("edits follow a chain of renames, and a rename that was joined before", () => {
  const { log, heads, join } = diverged({ a: text() }, [{ a: null, b: text() }, { a: text("two") }]);
  const later = log.join(log.write(join, { b: null, c: text("two") }), log.write(heads[1], { a: text("two", "six") }));
  expect([log.files(later), log.conflicts(later)]).toEqual([{ c: text("two", "six") }, {}]);
});

test("in a criss-cross, the base has followed the rename too", () => {
  const { log, heads } = diverged({ a: text() }, [{ a: null, b: text() }, { a: text("two") }]);
  const [one, two] = [log.join(log.say(heads[0], "1"), heads[1]), log.join(heads[0], log.say(heads[1], "2"))];
  const later = log.join(log.write(one, { b: text() }), log.write(two, { b: text("two", "six") }));
  expect([log.files(later), log.conflicts(later)]).toEqual([{ b: text("six") }, {}]);
});

test("a side that only deleted the file does not set the base for one that renamed it", () => {
  for (let time = 0; time < 12; time++) {
    const log = new MemoryLog();
    const start = log.write(log.root, { a: text() }, { time });
    const edited = log.write(start, { a: text("two") });
    const renamed = log.write(start, { a: null, b: text() });
    const join = log.join(renamed, log.write(edited, { a: null }), log.write(edited, { a: text("two", "six") }));
    expect(log.files(join)).toEqual({ b: text("two", "six") });
  }
});

test("edits to 3,000 files follow the move of their folder, without comparing each file with each", () => {
  const files = (folder: string, content: (name: number) => string | null) =>
    Object.fromEntries(Array.from({ length: 3000 }, (_, name) => [`${folder}/${name}`, content(name)]));
  const started = process.cpuUsage();
  const { log, join } = diverged(
    files("old", (name) => `${name}\n${text()}`),
    [
      { ...files("old", () => null), ...files("new", (name) => `${name}\n${text("ten")}`) },
      files("old", (name) => `${name}\n${text("two")}`),
    ],
  );
  expect(log.files(join)).toEqual(files("new", (name) => `${name}\n${text("two", "ten")}`));
  expect(process.cpuUsage(started).user / 1e6).toBeLessThan(15);
});

test("an edit that the renamer had already taken in stays, beside those that it had not", () => {
  const { log, heads } = diverged({ a: text() }, [{ a: text("two") }, { a: text("six") }]);
  const join = log.join(log.write(heads[0], { a: null, b: text("two") }), log.say(heads[0], "idle"), heads[1]);
  expect(log.files(join)).toEqual({ b: text("two", "six") });
});

test("a conflict follows a rename with all that its sides had done", () => {
  const { log, heads, join } = diverged({ a: text() }, [{ a: text("two", "ten") }, { a: text().replace("two", "2") }]);
  const later = log.join(join, log.write(heads[0], { a: null, b: text("two", "ten") }));
  expect(log.files(later)).toEqual({ b: log.files(join).a });
});

test("taking back one of two identical renames leaves the other", () => {
  const { log, start, heads } = diverged({ a: text() }, [
    { a: null, b: text() },
    { a: null, b: text() },
  ]);
  const touched = log.write(log.write(heads[0], { b: text("two") }), { b: text() });
  expect(log.files(log.join(log.rewind(heads[0], start), touched, heads[1]))).toEqual({ b: text() });
});

test("a side that never had a file has not renamed it", () => {
  const { log, heads } = diverged({ a: text() }, [{ a: null, b: text() }, { a: text("two") }]);
  const edited = log.write(log.join(...heads), { b: text("two", "six") });
  const join = log.join(
    edited,
    log.write(heads[0], { b: null, a: UNRELATED }),
    log.write(heads[1], { a: text("two", "ten") }),
  );
  expect(log.files(join).b).toBe(text("two", "six"));
});

test("an edit that followed a rename follows it back", () => {
  const { log, heads, join } = diverged({ a: text() }, [{ a: null, b: text() }, { a: text("two") }]);
  const back = log.write(heads[0], { b: null, a: text("six") });
  const later = log.join(join, back, log.say(heads[1], "idle"));
  expect(Object.values(log.files(later))).toEqual([text("two", "six")]);
});
