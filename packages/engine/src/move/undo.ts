import {
  type ChatDifference,
  type ChatEntry,
  diffChats,
  diffTrees,
  entriesOf,
  type History,
  mergeTrees,
  nextToInvert,
  type OpId,
  type Point,
  placeKey,
  pointBefore,
  RespoolError,
  stateEffect,
  UNDO_STACK_KINDS,
} from "@respool/model";
import type { Call } from "../call.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import type { Scope } from "../scope.ts";
import { type Moved, move } from "./move.ts";

export interface Inverted extends Moved {
  op: OpId;
  inverts: OpId;
  conflicts: ConflictedPath[];
  warnings: string[];
}

/** Inverts this author's latest rewind, merge or rewrite on the branch, or for `redo` their latest undo. Later work stays, and overlaps become conflicts. */
export function undoOrRedo(
  scope: Scope,
  call: Call,
  step: "undo" | "redo",
  { ifHead }: { ifHead?: OpId },
): Promise<Inverted> {
  const { history } = scope.log;
  const kind = step === "undo" ? "session.undone" : "session.redone";
  return move(scope, call, ifHead, () => {
    const inverts = nextToInvert(history, ownOps(scope, call.author), step) ?? nothingTo(step, scope, call);
    return (present) => {
      const { trees } = history;
      const op = history.point(inverts);
      const before = pointBefore(history, inverts);
      const tree = mergeTrees(trees, op.tree, present.tree, before.tree);
      const changes = diffTrees(trees, present.tree, tree);
      const chat = invertChat(scope, before, op);
      const conflicts = conflictedPaths(trees, tree);
      const body = { inverts, ...stateEffect(chat, changes) };
      return {
        changes,
        chat,
        commit: (moved) => ({
          op: scope.add(call.author, { kind, body }).id,
          inverts,
          ...moved,
          conflicts,
          warnings: [],
        }),
      };
    };
  });
}

function* ownOps({ log, branch }: Scope, author: string): Generator<OpId> {
  for (const id of log.index.ofKinds(UNDO_STACK_KINDS)) {
    const point = log.history.point(id);
    if (point.author === author && point.branch === branch && point.problem === null) yield id;
  }
}

/** Goes by message and position, since the entries that an op added may have been removed and restored since. */
function invertChat({ log: { history }, head }: Scope, before: Point, after: Point): ChatDifference {
  const { added, removed } = diffChats(history, before.chat, after.chat);
  const towardsBefore = diffChats(history, head.chat, before.chat);
  const among = (entries: ChatEntry[], wanted: ChatEntry[]): ChatEntry[] => {
    const places = new Set(wanted.map(placeKey));
    return entries.filter((entry) => places.has(placeKey(entry)));
  };
  const removedSince = removedBetween(history, after, head);
  return {
    // A message that the op only moved is not its to restore.
    added: among(towardsBefore.added, removed).filter(({ message }) => !removedSince.has(message)),
    removed: among(towardsBefore.removed, added),
  };
}

/** The messages of `earlier` that `later` has at no position. */
function removedBetween(history: History, earlier: Point, later: Point): Set<OpId> {
  const gone = new Set(diffChats(history, earlier.chat, later.chat).removed.map(({ message }) => message));
  for (const { message } of gone.size > 0 ? entriesOf(history, later.chat) : []) gone.delete(message);
  return gone;
}

function nothingTo(step: "undo" | "redo", { branch }: Scope, { author }: Call): never {
  const code = step === "undo" ? "NOTHING_TO_UNDO" : "NOTHING_TO_REDO";
  const hint = `\`${step}\` steps through your own rewinds, merges and rewrites. To go to any point, run \`respool rewind\`.`;
  throw new RespoolError(code, `${author} has nothing to ${step} on ${branch}.`, hint);
}
