import type { History, Point } from "./history.ts";
import type { Kind, OpId } from "./op.ts";

/** The kinds that `undo` steps back through, its own, and the one at which it stops. */
export const UNDO_STACK_KINDS: readonly Kind[] = [
  "session.rewound",
  "session.reverted",
  "branch.merged",
  "branch.rebased",
  "branch.picked",
  "context.compacted",
  "context.dropped",
  "task.delivered",
  "review.discarded",
  "session.undone",
  "session.redone",
  "branch.created",
];

/**
 * The op that an undo or a redo would invert, given one author's ops of those kinds on one branch, newest first.
 * As in an editor, a new action empties the redo stack.
 */
export function nextToInvert(history: History, ops: Iterable<OpId>, step: "undo" | "redo"): OpId | undefined {
  const inverted = new Set<OpId>();
  for (const id of ops) {
    const { kind, body } = history.reading(id);
    // A name that is used again has nothing to do with its earlier ops.
    if (kind === "branch.created") return undefined;
    if (("continued" in body && body.continued) || ("imported" in body && body.imported)) continue;
    const isUndo = kind === "session.undone";
    if (step === "redo" && !isUndo && kind !== "session.redone") return undefined;
    if (!inverted.has(id) && isUndo === (step === "redo")) return id;
    if ("inverts" in body) inverted.add(body.inverts);
  }
  return undefined;
}

/** The point just before an action, which may have taken several ops. */
export function pointBefore(history: History, id: OpId): Point {
  const { body } = history.reading(id);
  return history.point(("since" in body ? body.since : undefined) ?? history.point(id).parents[0] ?? id);
}
