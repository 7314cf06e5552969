import { diffArrays } from "diff";

/** Lines `[fromStart, fromEnd)` of one text give way to lines `[toStart, toEnd)` of the other. */
export interface Hunk {
  fromStart: number;
  fromEnd: number;
  toStart: number;
  toEnd: number;
}

/** Bounds the work by edit length, never by time, so that every replica gets the same answer. */
const MAX_EDIT_LENGTH = 2000;

/** The hunks that turn one list of lines into another. A stretch that differs beyond the bound is one hunk. */
export function diffLines(from: readonly string[], to: readonly string[]): Hunk[] {
  let start = 0;
  let [fromEnd, toEnd] = [from.length, to.length];
  while (start < fromEnd && start < toEnd && from[start] === to[start]) start++;
  while (start < fromEnd && start < toEnd && from[fromEnd - 1] === to[toEnd - 1])
    [fromEnd, toEnd] = [fromEnd - 1, toEnd - 1];
  if (start === fromEnd && start === toEnd) return [];

  const parts = diffArrays(from.slice(start, fromEnd), to.slice(start, toEnd), { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ fromStart: start, fromEnd, toStart: start, toEnd }];
  const hunks: Hunk[] = [];
  let [fromAt, toAt] = [start, start];
  for (const { added, removed, count } of parts) {
    const last = hunks.at(-1);
    const hunk = { fromStart: fromAt, toStart: toAt };
    if (!added) fromAt += count;
    if (!removed) toAt += count;
    if (!added && !removed) continue;
    if (last?.fromEnd === hunk.fromStart && last.toEnd === hunk.toStart)
      Object.assign(last, { fromEnd: fromAt, toEnd: toAt });
    else hunks.push({ ...hunk, fromEnd: fromAt, toEnd: toAt });
  }
  return hunks;
}
