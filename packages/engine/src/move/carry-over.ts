import {
  type Change,
  diffTrees,
  editTree,
  type Hash,
  listed,
  RespoolError,
  sameEntry,
  type Trees,
} from "@respool/model";

/** Makes `changes`, which were made to some other tree, to `tree`. Refuses where `tree` has changed the same path. */
export function carryOver(trees: Trees, tree: Hash, changes: readonly Change[]): Change[] {
  const overlaps = new Set<string>();
  const edits = changes.filter(({ path, before, after }) => {
    const now = trees.entry(tree, path);
    // An empty folder that has since filled, or the other way round, is no one's work.
    const holdsWork = now !== null ? now.type !== "folder" : before !== null && before.type !== "folder";
    if (holdsWork && !sameEntry(now, before) && !sameEntry(now, after)) overlaps.add(path);
    return !sameEntry(now, after);
  });
  const result = editTree(trees, tree, edits, (path) => overlaps.add(path));
  if (overlaps.size === 0) return diffTrees(trees, tree, result);
  const hint =
    "Nothing was changed. `respool log --all` shows every point, and `respool rewind <ref>` goes to any of them.";
  throw new RespoolError("NEEDS_MERGE", `Later work changed ${listed([...overlaps])} too, and would be lost.`, hint);
}
