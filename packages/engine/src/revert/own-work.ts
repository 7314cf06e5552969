import {
  backOver,
  type ChatDifference,
  carry,
  editsBehind,
  type Hash,
  type OpId,
  type Point,
  sharedFloor,
  stillToRevert,
} from "@respool/model";
import type { Present } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { isOfAnotherSession } from "./choose.ts";
import { ownMessages } from "./own-messages.ts";
import { replayWarnings } from "./replayed.ts";
import { backOverUncaptured, capturedSince } from "./uncaptured.ts";

/** One author's share of a rewind. */
export interface OwnWork {
  tree: Hash;
  chat: ChatDifference;
  /** About the files. */
  warnings: string[];
  /** The edits that it takes back. Call once the present is recorded. */
  reverts(): OpId[];
}

/** Narrows the way from the present to `target`, whose conversation differs by `chat`, to what `author` did in this session. */
export function ownWork(scope: Scope, author: string, present: Present, target: Point, chat: ChatDifference): OwnWork {
  const { head } = scope;
  const { history } = scope.log;
  const isOwn = (edit: Point): boolean => edit.author === author && !isOfAnotherSession(history, edit);
  const floor = sharedFloor(history, [head.id, target.id]);
  const editsAt = ({ id }: Point): Point[] => [...editsBehind(history, id, undefined, floor)];
  const [here, there] = [editsAt(head), editsAt(target)];
  const [onlyHere, onlyThere] = [without(here, there), without(there, here)];
  const back = stillToRevert(history, onlyHere, isOwn);
  // A target that was itself rewound has edits that the present lacks.
  const forth = stillToRevert(history, onlyThere, isOwn).reverse();
  const passages = [
    ...backOverUncaptured(scope, present, (by) => by === author),
    ...back.map((edit) => backOver(history, edit)),
    ...forth.map((edit) => ({ from: backOver(history, edit).to, to: edit.tree })),
  ];
  return {
    tree: carry(history.trees, present.tree, passages),
    chat: ownMessages(history, author, chat),
    warnings: replayWarnings(history, onlyHere, back, author),
    reverts: () => [...capturedSince(scope, head).filter(isOwn), ...back].map(({ id }) => id),
  };
}

function without(edits: readonly Point[], others: readonly Point[]): Point[] {
  const ids = new Set(others.map(({ id }) => id));
  return edits.filter(({ id }) => !ids.has(id));
}
