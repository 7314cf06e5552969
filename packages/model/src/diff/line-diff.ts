import { type Marked, markChanges } from "./histogram.ts";
import { bestEnd } from "./indentation.ts";
import { markFewestChanges } from "./myers.ts";
import { slideChanges } from "./slide.ts";

/** Lines `[fromStart, fromEnd)` of one text give way to lines `[toStart, toEnd)` of the other. */
export interface Hunk {
  fromStart: number;
  fromEnd: number;
  toStart: number;
  toEnd: number;
}

/**
 * The hunks that turn one list of lines into another, in order. At least one unchanged line parts any two. Git lines
 * texts up in one way to merge and in another to blame, and `like` says which to follow.
 */
export function diffLines(from: readonly string[], to: readonly string[], like: "merge" | "blame" = "merge"): Hunk[] {
  const numbers = new Map<string, number>();
  const numbered = (text: readonly string[]): Marked => {
    const lines = new Int32Array(text.length);
    for (const [at, line] of text.entries()) lines[at] = numbers.get(line) ?? numbers.set(line, numbers.size).size - 1;
    return { lines, changed: new Uint8Array(text.length) };
  };
  const [a, b] = [numbered(from), numbered(to)];
  (like === "merge" ? markChanges : markFewestChanges)(a, b, numbers.size);
  slideChanges(a, b, like === "merge" ? undefined : (...range) => bestEnd(from, ...range));
  slideChanges(b, a, like === "merge" ? undefined : (...range) => bestEnd(to, ...range));

  const hunks: Hunk[] = [];
  for (let fromEnd = 0, toEnd = 0; fromEnd < from.length || toEnd < to.length; fromEnd++, toEnd++) {
    const [fromStart, toStart] = [fromEnd, toEnd];
    while (a.changed[fromEnd]) fromEnd++;
    while (b.changed[toEnd]) toEnd++;
    if (fromEnd > fromStart || toEnd > toStart) hunks.push({ fromStart, fromEnd, toStart, toEnd });
  }
  return hunks;
}
