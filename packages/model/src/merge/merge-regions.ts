import { splitLines } from "../diff/text.ts";
import { align } from "./align.ts";
import { narrow, type Region, readingsOf } from "./merge-lines.ts";

/** Merges texts that may hold conflicts already. A block moves as one line, and blocks that meet pool their sections. */
export function mergeRegions(base: readonly Region[], ours: readonly Region[], theirs: readonly Region[]): Region[] {
  const merged: Region[][] = [];
  for (const stretch of align(linesOf(base), [linesOf(ours), linesOf(theirs)], keyOf)) {
    const [mine = [], yours = []] = stretch.sides;
    if (!stretch.changed || same(stretch.base, yours) || same(mine, yours)) merged.push(mine);
    else if (same(stretch.base, mine)) merged.push(yours);
    else merged.push(narrow(poolSides(readingsOf(stretch.base), readingsOf(mine), readingsOf(yours), String)));
  }
  return merged.flat();
}

/**
 * The three-way merge of sets of sides. One goes only if the base had it and someone has since dropped or replaced it,
 * and its replacement takes its number. If each dropped what the other kept, all stay.
 */
export function poolSides<T>(base: readonly T[], ours: T[], theirs: T[], keyOf: (side: T) => string): T[] {
  const [first, second] = ours.length >= theirs.length ? [ours, theirs] : [theirs, ours];
  const [inBase, inFirst, inSecond] = [base, first, second].map((sides) => new Set(sides.map(keyOf)));
  const added = second.filter((side) => !inBase?.has(keyOf(side)) && !inFirst?.has(keyOf(side)));
  const kept = first.flatMap((side) =>
    inBase?.has(keyOf(side)) && !inSecond?.has(keyOf(side)) ? added.splice(0, 1) : [side],
  );
  const pooled = kept.length + added.length > 0 ? [...kept, ...added] : [...first, ...second];
  return [...new Map(pooled.map((side) => [keyOf(side), side])).values()];
}

function linesOf(regions: readonly Region[]): Region[] {
  return regions.flatMap((region): Region[] => (typeof region === "string" ? splitLines(region) : [region]));
}

/** No Latin-1 line can pass for a block. The order of sections is no change. */
function keyOf(region: Region): string {
  return typeof region === "string" ? region : `\u0100${region.toSorted().join("\u0100")}`;
}

function same(a: readonly Region[], b: readonly Region[]): boolean {
  return a.length === b.length && a.every((region, index) => keyOf(region) === keyOf(b[index] ?? ""));
}
