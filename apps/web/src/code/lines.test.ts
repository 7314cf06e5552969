import { formatChange } from "@respool/model";
import { expect, test } from "vitest";
import { MemoryLog } from "../../../../test/support/memory-log.ts";
import { linesOfHunks, linesOfText } from "./lines.ts";
import { hunksByPath, reversed } from "./patches.ts";

const log = new MemoryLog();
const patchOf = (path: string, before: string, after: string) =>
  formatChange(log.objects, { path, before: log.file(before), after: log.file(after) }).patch;
const shown = (lines) =>
  lines.map(
    ({ kind, old, now, tokens }) => `${kind} ${old ?? ""}:${now ?? ""} ${tokens.map(({ text }) => text).join("")}`,
  );

test("the daemon's diff is read by path, whatever a name or a line holds", () => {
  const paths = ["plain.ts", "a b/c b/d", 'quo"te\\', "line\nbreak", "é\u202egnp.exe"];
  const files = hunksByPath(paths.map((path) => patchOf(path, "-- a/x\n", "diff --git a/x b/x\n@@ -9 +9 @@")).join(""));
  expect([...files.keys()]).toEqual(paths);
  for (const hunks of files.values())
    expect(shown(linesOfHunks(hunks, ""))).toEqual([
      "removed 1: -- a/x",
      "added :1 diff --git a/x b/x",
      "added :2 @@ -9 +9 @@",
    ]);
});

test("a reversed hunk is the diff the other way", () => {
  const [a, b] = ["one\ntwo\nthree\nfour\n", "one\n2\n2.5\nthree\n"];
  expect(
    hunksByPath(patchOf("f", a, b))
      .get("f")
      .map(reversed),
  ).toEqual(hunksByPath(patchOf("f", b, a)).get("f"));
});

test("highlighting keeps every character and line, and an edit is marked by whole words", () => {
  const text = "/* a\n\n<b>*/ const s = `x\n`;\r\nlast";
  const lines = linesOfText(text, "ts");
  expect(lines.map(({ tokens }) => tokens.map((token) => token.text).join(""))).toEqual(text.split(/\r?\n/));
  expect(lines[2].tokens[0]).toEqual({ text: "<b>*/", className: "hljs-comment" });
  for (const odd of ["constructor", "__proto__", ""]) expect(shown(linesOfText("x", odd))).toEqual(["same :1 x"]);

  const pair = linesOfHunks(hunksByPath(patchOf("f", "let rate = 100;\n", "let rate = 150;\n")).get("f"), "js");
  const edits = pair.map(({ tokens }) =>
    tokens.filter(({ className }) => className?.endsWith("edit")).map(({ text }) => text),
  );
  expect(edits).toEqual([["100"], ["150"]]);
});
