import { diffLines, type Hunk } from "../diff/line-diff.ts";

/** A part of a base, with what each side has in its place. Where none has `changed` it, all are equal. */
export interface Stretch<T> {
  changed: boolean;
  base: T[];
  sides: T[][];
}

/**
 * Cuts a base into stretches that every side keeps and, between each two, one that some side changes.
 * Changes that overlap or touch share a stretch, as in git. Items are equal if their keys are.
 */
export function* align<T>(base: T[], sides: T[][], keyOf: (item: T) => string): Generator<Stretch<T>> {
  const baseKeys = base.map(keyOf);
  const hunks = sides
    .flatMap((items, side) => diffLines(baseKeys, items.map(keyOf)).map((hunk): [Hunk, number] => [hunk, side]))
    .sort(([a], [b]) => a.fromStart - b.fromStart);
  // How far each side's items stand from the base's, before and after the stretch in hand.
  let shifts = sides.map(() => 0);
  const stretch = (changed: boolean, start: number, end: number, after: number[]): Stretch<T> => ({
    changed,
    base: base.slice(start, end),
    sides: sides.map((items, side) => items.slice(start + (shifts[side] ?? 0), end + (after[side] ?? 0))),
  });

  let end = 0;
  for (let index = 0, next = hunks[0]; next; ) {
    const start = next[0].fromStart;
    yield stretch(false, end, start, shifts);
    const after = [...shifts];
    for (end = start; next && next[0].fromStart <= end; next = hunks[++index]) {
      const [hunk, side] = next;
      end = Math.max(end, hunk.fromEnd);
      after[side] = hunk.toEnd - hunk.fromEnd;
    }
    yield stretch(true, start, end, after);
    shifts = after;
  }
  yield stretch(false, end, base.length, shifts);
}
