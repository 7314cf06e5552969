import {
  type ChatDifference,
  carry,
  editsBehind,
  editTree,
  type Hash,
  type OpId,
  type Passage,
  type Point,
  stillToRevert,
} from "@respool/model";
import type { Present } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { isOfAnotherSession } from "./choose.ts";
import { backOver } from "./revert.ts";

/** One author's share of a rewind. */
export interface OwnWork {
  tree: Hash;
  chat: ChatDifference;
  /** The edits that it takes back. Call once the present is recorded. */
  reverts(): OpId[];
}

/** Narrows the way from the present to `target`, whose conversation differs by `chat`, to what `author` did in this session. */
export function ownWork(scope: Scope, author: string, present: Present, target: Point, chat: ChatDifference): OwnWork {
  const { history } = scope.log;
  const { trees } = history;
  const isOwn = (edit: Point): boolean => edit.author === author && !isOfAnotherSession(history, edit);
  const ownAt = (id: OpId, notAt: readonly Point[]): Point[] => {
    const shared = new Set(notAt.map((edit) => edit.id));
    return stillToRevert(history, editsBehind(history, id), (edit) => isOwn(edit) && !shared.has(edit.id));
  };
  const [here, there] = [scope.head, target].map(({ id }) => [...editsBehind(history, id)]) as [Point[], Point[]];

  const uncaptured: Passage[] = [];
  let tree = scope.head.tree;
  for (const { author: by, action } of present.ops) {
    if (action.kind !== "file.patched") continue;
    const to = tree;
    tree = editTree(trees, tree, action.body.changes);
    if (by === author && !action.body.session) uncaptured.unshift({ from: tree, to });
  }
  const back = ownAt(scope.head.id, there).map((edit) => backOver(history, edit));
  // A target that was itself rewound has edits that the present lacks.
  const forth = ownAt(target.id, here).map((edit) => ({ from: backOver(history, edit).to, to: edit.tree }));

  const isOwnEntry = ({ message }: { message: OpId }): boolean => history.point(message).author === author;
  const removed = chat.removed.filter(isOwnEntry);
  // Another's summary that stays still stands for what it replaced.
  const staysSummarised = chat.removed.some(
    (entry) => !isOwnEntry(entry) && history.point(entry.message).kind === "context.compacted",
  );
  const restoresAll = removed.some(({ message }) => history.point(message).kind === "context.compacted");
  const added = staysSummarised ? [] : chat.added.filter((entry) => restoresAll || isOwnEntry(entry));
  return {
    tree: carry(trees, present.tree, [...uncaptured, ...back, ...forth.reverse()]),
    chat: { added, removed },
    reverts: () => ownAt(scope.head.id, there).map(({ id }) => id),
  };
}
