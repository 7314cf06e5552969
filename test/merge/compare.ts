import { diffTrees, EMPTY_TREE, type Entry, editTree, type Hash, mergeTrees } from "@respool/model";
import { MemoryLog } from "../support/memory-log.ts";
import type { Blob, Case, Files } from "./case.ts";

export const VERDICTS = {
  same: "Both clean, same bytes and modes",
  conflicts: "Both conflict",
  cleaner: "Only git conflicts",
  stricter: "Only Respool conflicts",
  different: "Both clean, but different",
};

export type Verdict = keyof typeof VERDICTS;

/** Whether a verdict breaks the promise to be clean wherever git is, with the same outcome. */
export function isException(verdict: Verdict): boolean {
  return verdict === "stricter" || verdict === "different";
}

/** Merges as a join does, and as `merge`, `undo` and a patch do, and holds both to git's outcome. */
export function compare({ base, ours, theirs, merged }: Case): Verdict {
  const log = new MemoryLog();
  const { trees, history } = log;
  const entryOf = ({ text, mode }: Blob): Entry =>
    mode === "120000"
      ? { type: "symlink", target: text }
      : log.file(Buffer.from(text, "latin1"), Number.parseInt(mode.slice(3), 8));
  const treeOf = (files: Files): Hash =>
    editTree(
      trees,
      EMPTY_TREE,
      [...files].map(([path, blob]) => ({ path, after: entryOf(blob) })),
    );
  const [from, mine, yours] = [base, ours, theirs].map(treeOf) as [Hash, Hash, Hash];
  const record = (parent: string, tree: Hash, author: string): string => {
    const changes = diffTrees(trees, history.point(parent).tree, tree);
    return log.add([parent], { kind: "file.patched", body: { changes } }, { author });
  };
  const start = record(log.root, from, "a");
  const join = log.join(record(start, mine, "a"), record(start, yours, "b"));

  const outcomes = [history.point(join).tree, mergeTrees(trees, from, mine, yours)];
  const isClean = outcomes.every((tree) => trees.conflicts(tree).length === 0);
  if (!merged) return isClean ? "cleaner" : "conflicts";
  if (!isClean) return "stricter";
  const expected = treeOf(merged);
  return outcomes.every((tree) => tree === expected) ? "same" : "different";
}
