import type { History, Point } from "./history.ts";
import type { OpId } from "./op.ts";
import { type Lineage, Story } from "./story.ts";

/** Their changes only bring together, take back or repeat those of other ops. */
const CARRIERS = new Set([
  "message.appended",
  "branch.joined",
  "branch.created",
  "branch.reset",
  "session.rewound",
  "session.undone",
  "session.redone",
]);

/** Goes into merged branches, so that each change has its own author. */
export const INTO_MERGES: Lineage = { part: "files", behind: [] };

/**
 * The ops that made a point's files, newest first: those that changed some, and have not been rewound or undone. Without
 * `lineage` a merge counts as one edit, by whoever made it.
 */
export function* editsBehind(history: History, id: OpId, lineage?: Lineage): Generator<Point> {
  const story = new Story(history, id, lineage);
  for (let step = story.next(); step; step = story.next()) {
    const { point } = step;
    if (!step.files || step.undone || CARRIERS.has(point.kind) || (lineage && point.kind === "branch.merged")) continue;
    if (point.parents[0] && history.point(point.parents[0]).tree !== point.tree) yield point;
  }
}

/** Of `edits`, newest first, those that `isChosen` and that no revert which stays has taken back already. */
export function stillToRevert(history: History, edits: Iterable<Point>, isChosen: (edit: Point) => boolean): Point[] {
  const reverted = new Set<OpId>();
  const chosen: Point[] = [];
  for (const edit of edits) {
    if (reverted.has(edit.id)) continue;
    if (isChosen(edit)) chosen.push(edit);
    else if (edit.kind === "session.reverted") {
      const { body } = history.reading(edit.id);
      for (const id of "reverts" in body ? body.reverts : []) reverted.add(id);
    }
  }
  return chosen;
}
