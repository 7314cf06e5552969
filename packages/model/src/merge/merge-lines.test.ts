import fc from "fast-check";
import { expect, test } from "vitest";
import { diffLines } from "../diff/line-diff.ts";
import { blocksOf, mergeLines, takeSection } from "./merge-lines.ts";

/** One line for each letter. */
const text = (letters: string) => letters.replace(/./g, "$&\n");

/** Blocks read as `[one|other]`. */
function merged(base: string, ...sides: string[]) {
  const regions = mergeLines(text(base), sides.map(text));
  const shown = regions.map((region) => (typeof region === "string" ? region : `[${region.join("|")}]`));
  return shown.join("").replaceAll("\n", "");
}

test.each([
  ["edits with a line between them both land", "abc", ["Abc", "abC"], "AbC"],
  ["identical edits land once", "abcd", ["aXbcd", "aXbcD"], "aXbcD"],
  ["identical deletions land once", "abcd", ["acd", "acdE"], "acdE"],
  ["one more of a repeated line lands once", "a}}b", ["a}}}b", "Xa}}}b"], "Xa}}}b"],
  ["edits of one line conflict", "abc", ["aXc", "aYc"], "a[X|Y]c"],
  ["edits that touch conflict", "abcd", ["aBcd", "abCd"], "a[Bc|bC]d"],
  ["insertions in one place conflict", "ab", ["aXb", "aYb"], "a[X|Y]b"],
  ["an edit conflicts with a deletion", "abc", ["ac", "aBc"], "a[|B]c"],
  ["lines that all sides agree on stay out of the block", "a", ["PXQ", "PYQ"], "P[X|Y]Q"],
  ["a few agreed lines do not split a block", "", ["X}Y", "Z}W"], "[X}Y|Z}W]"],
  ["many agreed lines do", "", ["XabcdY", "ZabcdW"], "[X|Z]abcd[Y|W]"],
  ["three sides on one line make one block", "abc", ["aXc", "aYc", "aZc"], "a[X|Y|Z]c"],
  ["a side that left the line alone has no section", "abcd", ["Xbcd", "abcD", "Zbcd"], "[X|Z]bcD"],
  ["a side may empty the file", "ab", ["", "ab"], ""],
])("%s", (_, base, sides, expected) => expect(merged(base, ...sides)).toBe(expected));

test("line endings and a missing final newline are bytes like any other", () => {
  expect(mergeLines("a\r\nb\nc", ["A\r\nb\nc", "a\r\nb\nc\n"]).join("")).toBe("A\r\nb\nc\n");
  expect(blocksOf(mergeLines("a\n", ["a\r\n", "a"]))).toEqual([["a\r\n", "a"]]);
});

const letters = fc.string({ unit: fc.constantFrom(..."abc}"), maxLength: 30 });

test("the hunks of a diff turn one text into the other", () => {
  fc.assert(
    fc.property(letters, letters, (from, to) => {
      const lines = [...from];
      for (const { fromStart, fromEnd, toStart, toEnd } of diffLines([...from], [...to]).reverse())
        lines.splice(fromStart, fromEnd - fromStart, ...to.slice(toStart, toEnd));
      expect(lines.join("")).toBe(to);
    }),
    { numRuns: 1000 },
  );
});

test("a lone change wins, and swapping the sides only swaps the sections", () => {
  fc.assert(
    fc.property(letters, letters, letters, (base, ours, theirs) => {
      expect([merged(base, ours, base), merged(base, ours, ours)]).toEqual([ours, ours]);
      const regions = mergeLines(text(base), [text(ours), text(theirs)]);
      const swapped = mergeLines(text(base), [text(theirs), text(ours)]);
      expect(takeSection(regions, 0)).toBe(takeSection(swapped, 1));
    }),
    { numRuns: 1000 },
  );
});
