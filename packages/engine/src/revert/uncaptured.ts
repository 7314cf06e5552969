import { editsBehind, editTree, type Passage, type Point } from "@respool/model";
import type { Present } from "../record/capture.ts";
import type { Scope } from "../scope.ts";

/** The changes that invert this session's work that is not recorded yet, by the authors that `isMeant`. Newest first. */
export function backOverUncaptured(scope: Scope, present: Present, isMeant: (author: string) => boolean): Passage[] {
  const passages: Passage[] = [];
  let tree = scope.head.tree;
  for (const { author, action } of present.ops) {
    if (action.kind !== "file.patched") continue;
    const to = tree;
    tree = editTree(scope.log.history.trees, tree, action.body.changes);
    if (isMeant(author) && !action.body.session) passages.unshift({ from: tree, to });
  }
  return passages;
}

/** The edits that recording the present put after `head`. Newest first. */
export function capturedSince(scope: Scope, head: Point): Point[] {
  return [...editsBehind(scope.log.history, scope.head.id, undefined, head.generation)];
}
