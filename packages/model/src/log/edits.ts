import { carry, type Passage } from "../merge/carry.ts";
import type { History, Point } from "./history.ts";
import type { OpId } from "./op.ts";
import { type Lineage, Story, sharedFloor } from "./story.ts";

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
 * `lineage` a merge counts as one edit, by whoever made it. The walk stops at the generation `floor`.
 */
export function* editsBehind(history: History, id: OpId, lineage?: Lineage, floor = -1): Generator<Point> {
  const story = new Story(history, id, lineage);
  for (let step = story.next(); step && step.point.generation > floor; step = story.next()) {
    const { point } = step;
    if (!step.files || step.undone || CARRIERS.has(point.kind) || (lineage && point.kind === "branch.merged")) continue;
    if (point.parents[0] && history.point(point.parents[0]).tree !== point.tree) yield point;
  }
}

/** The edits that a merge brought in. */
export function broughtBy(history: History, merge: Point): Set<OpId> {
  const parent = merge.parents[0] ?? merge.id;
  const floor = sharedFloor(history, [merge.id, parent], INTO_MERGES);
  const brought = new Set([...editsBehind(history, merge.id, INTO_MERGES, floor)].map(({ id }) => id));
  for (const { id } of editsBehind(history, parent, INTO_MERGES, floor)) brought.delete(id);
  return brought;
}

/** The change that inverts an edit. */
export function backOver(history: History, { tree, parents, id }: Point): Passage {
  return { from: tree, to: history.point(parents[0] ?? id).tree };
}

/** Of `edits`, newest first, those that `isChosen` and that no revert has taken back already. */
export function stillToRevert(history: History, edits: readonly Point[], isChosen: (edit: Point) => boolean): Point[] {
  const chosen = new Set(edits.filter(isChosen).map(({ id }) => id));
  const reverted = new Set<OpId>();
  const left: Point[] = [];
  for (const edit of edits) {
    if (reverted.has(edit.id)) continue;
    const taken = revertedBy(history, edit);
    // To put lines back only to take them out again would take out those that another has written since.
    const cancels = (): boolean => taken.every(({ id }) => chosen.has(id)) && isCleanInverse(history, edit, taken);
    if (chosen.has(edit.id) && !(taken.length > 0 && cancels())) {
      left.push(edit);
      continue;
    }
    for (const id of allRevertedBy(history, edit)) reverted.add(id);
  }
  return left;
}

/** The ops that a revert took back, with the edits of any merge among them. */
export function allRevertedBy(history: History, revert: Point): OpId[] {
  return revertedBy(history, revert).flatMap((point) => [
    point.id,
    ...(point.kind === "branch.merged" ? broughtBy(history, point) : []),
  ]);
}

function revertedBy(history: History, { id, kind }: Point): Point[] {
  const op = kind === "session.reverted" ? history.reading(id) : undefined;
  return op?.kind === "session.reverted" ? op.body.reverts.flatMap((taken) => history.findPoint(taken) ?? []) : [];
}

/** Whether a revert did nothing but take back `taken`, and left no conflict. */
function isCleanInverse(history: History, revert: Point, taken: readonly Point[]): boolean {
  const { trees } = history;
  const before = backOver(history, revert).to;
  const passages = taken.map((edit) => backOver(history, edit));
  return (
    trees.conflicts(revert.tree).length <= trees.conflicts(before).length &&
    carry(trees, before, passages) === revert.tree
  );
}
