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
  const edits = changes.map(({ path, before, after }) => {
    const now = trees.entry(tree, path);
    // An empty folder is no one's work: it never overlaps, and it gives way to a file.
    const [ours, base, theirs] = [now, before, after].map((entry) => (entry?.type === "folder" ? null : entry));
    const untouched = sameEntry(base ?? null, theirs ?? null);
    if (!untouched && !sameEntry(ours ?? null, base ?? null) && !sameEntry(ours ?? null, theirs ?? null))
      overlaps.add(path);
    const folder = (before?.type === "folder") === (after?.type === "folder") ? now : after;
    return { path, after: (untouched ? ours : theirs) ?? (folder?.type === "folder" ? folder : null) };
  });
  const result = editTree(trees, tree, edits, (path) => overlaps.add(path));
  if (overlaps.size === 0) return diffTrees(trees, tree, result);
  const hint =
    "Nothing was changed. `respool log --all` shows every point, and `respool rewind <ref>` goes to any of them.";
  throw new RespoolError("NEEDS_MERGE", `Later work changed ${listed([...overlaps])} too, and would be lost.`, hint);
}
