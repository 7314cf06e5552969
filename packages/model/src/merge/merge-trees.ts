import { diffTrees } from "../files/diff-trees.ts";
import { type Entry, sameEntry } from "../files/entry.ts";
import type { Trees } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { mergeEntries } from "./merge-entries.ts";
import { placeEntries } from "./place.ts";
import { followRenames } from "./renames.ts";
import { contentAt } from "./versions.ts";

/** Makes to `ours` the changes that lead from `base` to `theirs`. It always succeeds: overlaps become conflicts. */
export function mergeTrees(trees: Trees, base: Hash, ours: Hash, theirs: Hash): Hash {
  if (base === ours) return theirs;
  const changes = diffTrees(trees, base, theirs);
  const entries = new Map<string, Entry | null>();
  const contested: string[] = [];
  for (const { path, before, after } of changes) {
    const current = trees.entry(ours, path);
    entries.set(path, mergeEntries(trees.objects, before, current, after));
    if (!sameEntry(current, before) && !sameEntry(current, after)) contested.push(path);
  }
  const renamed = followRenames({
    trees,
    sides: [ours, theirs],
    get changes() {
      return [...changes, ...diffTrees(trees, base, ours)];
    },
    contested,
    writers: () => [ours, theirs],
    kept: (path) => ({
      entry: contentAt(trees.entry(ours, path)) ?? trees.entry(theirs, path),
      base: trees.entry(base, path),
    }),
    merged: (path) => (entries.has(path) ? (entries.get(path) ?? null) : trees.entry(ours, path)),
  });
  for (const [path, entry] of renamed) entries.set(path, entry);
  return placeEntries(trees, [ours, theirs], entries, [...contested, ...renamed.keys()]);
}
