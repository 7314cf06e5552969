import { diffTrees } from "../files/diff-trees.ts";
import { type Change, sameEntry } from "../files/entry.ts";
import { compareText } from "../files/paths.ts";
import { defaultEntries, maySet } from "../log/fold-join.ts";
import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import { type Op, writeOp } from "../log/op-text.ts";
import { keepLost } from "./keep-lost.ts";
import { Meeting } from "./meeting.ts";

/** Raise this with any change that could alter a merge's outcome. Recorded joins keep theirs. */
const MERGE_VERSION = 4;

/** The join of a branch's concurrent heads. It has no author or clock, so every replica that computes it gets the same op. */
export function writeJoin(history: History, branch: string, heads: readonly OpId[]): Op {
  const { trees } = history;
  const parents = heads.toSorted(compareText);
  const meeting = Meeting.of(history, parents);
  const { divergence } = meeting;
  const start = (divergence.sides[0] as Point).tree;
  const merged = keepLost(history, divergence, meeting.tree());

  const defaults = defaultEntries(history, divergence);
  for (const { path, before } of diffTrees(trees, start, merged)) if (!defaults.has(path)) defaults.set(path, before);
  const changes = [...defaults].flatMap(([path, before]): Change[] => {
    const after = trees.entry(merged, path);
    // An empty folder that has filled needs no word, and the fold lets a join say nothing of paths that no side changed.
    const isImplied = before?.type === "folder" && trees.find(merged, path)?.type === "tree";
    return sameEntry(before, after) || isImplied || !maySet(divergence, path) ? [] : [{ path, before, after }];
  });
  changes.sort((a, b) => compareText(a.path, b.path));
  const body = changes.length > 0 ? { merge: MERGE_VERSION, changes } : { merge: MERGE_VERSION };
  return writeOp(trees.objects, { parents, branch, author: null, time: null }, { kind: "branch.joined", body });
}
