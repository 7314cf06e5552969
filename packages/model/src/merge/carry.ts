import { diffLines } from "../diff/line-diff.ts";
import { splitLines } from "../diff/text.ts";
import { type Edit, editTree } from "../files/edit-tree.ts";
import type { Version } from "../files/entry.ts";
import type { Trees } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { mergeTrees } from "./merge-trees.ts";
import { contentAt, fileOf, sameBytes, textsAt } from "./versions.ts";

/** One change of a whole tree. */
export interface Passage {
  from: Hash;
  to: Hash;
}

/**
 * Makes changes to a tree, one after another, line by line. Unlike a merge it lets changes touch: taking back one
 * author's line must not be stopped by another's next to it. Overlaps become conflicts.
 */
export function carry(trees: Trees, onto: Hash, passages: readonly Passage[]): Hash {
  // A run of passages is made as one, so a line that came and went inside it troubles nobody.
  const runs: Passage[] = [];
  for (const { from, to } of passages) {
    const last = runs.at(-1);
    if (last?.to === from) last.to = to;
    else runs.push({ from, to });
  }
  return runs.reduce((tree, { from, to }) => untangle(trees, tree, mergeTrees(trees, from, tree, to)), onto);
}

/** Settles the conflicts that are new since `before`, where the sides only touch. */
function untangle(trees: Trees, before: Hash, merged: Hash): Hash {
  const known = new Set(trees.conflicts(before).map(([path]) => path));
  const edits = trees.conflicts(merged).flatMap(([path, entry]): Edit[] => {
    if (entry.type !== "file" || known.has(path) || entry.conflict?.sides.length !== 2) return [];
    const versions: (Version | null)[] = [...entry.conflict.bases, ...entry.conflict.sides];
    const [base, ...sides] = (!versions.includes(null) && textsAt(trees.objects, versions)) || [];
    const kept = entry.conflict.sides.findIndex((side) => sameBytes(side, contentAt(trees.entry(before, path))));
    const text = base === undefined ? undefined : interleave(base, sides, kept);
    return text === undefined ? [] : [{ path, after: fileOf(trees.objects, text, entry.mode) }];
  });
  return editTree(trees, merged, edits);
}

/** `base` with every side's changes, unless two change one line or insert at one place. Side `kept` is the later work. */
function interleave(base: string, sides: readonly string[], kept: number): string | undefined {
  const lines = splitLines(base);
  const changes = sides
    .map(splitLines)
    .flatMap((side, index) =>
      diffLines(lines, side).flatMap(({ fromStart: start, fromEnd: end, toStart, toEnd }) => {
        // Lines that are taken out go one by one, since another's may have come between them.
        if (index === kept || toStart < toEnd) return [{ start, end, text: side.slice(toStart, toEnd).join("") }];
        return Array.from({ length: end - start }, (_, at) => ({ start: start + at, end: start + at + 1, text: "" }));
      }),
    )
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const pieces: string[] = [];
  let last = { start: -1, end: 0, text: "" };
  for (const change of changes) {
    const isSamePlace = change.start === last.start && change.end === last.end;
    if (isSamePlace && change.text === last.text) continue;
    if (isSamePlace || change.start < last.end) return undefined;
    pieces.push(lines.slice(last.end, change.start).join(""), change.text);
    last = change;
  }
  const filled = [...pieces, lines.slice(last.end).join("")].filter((piece) => piece !== "");
  // A last line with no newline must not be run into another.
  return filled.slice(0, -1).every((piece) => piece.endsWith("\n")) ? filled.join("") : undefined;
}
