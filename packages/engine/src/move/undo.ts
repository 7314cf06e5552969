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
import { endBranch } from "../branch/branches.ts";
import type { Call } from "../call.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import { discardBehind, restoreBranch, restoreWorktree, vacate } from "../review/discard.ts";
import { isLive, type Scope } from "../scope.ts";
import { type Moved, move } from "./move.ts";

export interface Inverted extends Moved {
  op: OpId;
  inverts: OpId;
  conflicts: ConflictedPath[];
  warnings: string[];
}

export interface UndoRequest {
  /** Refuse unless this is the op that is next to be inverted. */
  inverts?: OpId;
  ifHead?: OpId;
}

/** Inverts this author's latest rewind, merge or rewrite on the branch, or for `redo` their latest undo. Later work stays, and overlaps become conflicts. */
export async function undoOrRedo(
  scope: Scope,
  call: Call,
  step: "undo" | "redo",
  request: UndoRequest,
): Promise<Inverted> {
  const { history } = scope.log;
  // A worktree is a folder of its own, so it goes before this checkout's turn, and comes back after it.
  const next = step === "redo" ? nextToInvert(history, ownOps(scope, call.author), step) : undefined;
  const again = next === undefined ? undefined : discardBehind(history, next);
  if (again && isLive(scope.log, again.source)) {
    scope.requireHead(request.ifHead);
    requireExpected(scope, call, next, request);
    await vacate(scope, call, again.source);
  }
  const inverted = await invert(scope, call, step, request);
  const undone = step === "undo" && inverted.warnings.length === 0 && discardBehind(history, inverted.inverts);
  return undone ? { ...inverted, warnings: await restoreWorktree(scope, call, undone) } : inverted;
}

function invert(scope: Scope, call: Call, step: "undo" | "redo", request: UndoRequest): Promise<Inverted> {
  const { history } = scope.log;
  const kind = step === "undo" ? "session.undone" : "session.redone";
  return move(scope, call, request.ifHead, () => {
    const inverts = nextToInvert(history, ownOps(scope, call.author), step) ?? nothingTo(step, scope, call);
    requireExpected(scope, call, inverts, request);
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
          warnings: invertDiscard(scope, call, step, inverts),
        }),
      };
    };
  });
}

/** A discard's effect is on another branch. Gives warnings. */
function invertDiscard(scope: Scope, { author }: Call, step: "undo" | "redo", inverts: OpId): string[] {
  const discard = discardBehind(scope.log.history, inverts);
  if (discard && step === "undo") return restoreBranch(scope, author, discard, inverts);
  if (discard && isLive(scope.log, discard.source)) endBranch(scope, author, discard.source);
  return [];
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
  const restorable = among(towardsBefore.added, removed);
  // Later work stays: a message that has been removed since, or has come back elsewhere, is left as it is.
  const [gone, back] = [lacking(history, restorable, after, head), lacking(history, restorable, head, after)];
  return {
    added: restorable.filter(({ message }) => !gone.has(message) && !back.has(message)),
    removed: among(towardsBefore.removed, added),
  };
}

/** The messages of `entries` that `one` has, and `other` has at no position. */
function lacking(history: History, entries: ChatEntry[], one: Point, other: Point): Set<OpId> {
  const asked = new Set(entries.map(({ message }) => message));
  const { removed } = diffChats(history, one.chat, other.chat);
  const lacked = new Set(removed.map(({ message }) => message).filter((message) => asked.has(message)));
  for (const { message } of lacked.size > 0 ? entriesOf(history, other.chat) : []) lacked.delete(message);
  return lacked;
}

function requireExpected({ branch }: Scope, { author }: Call, next: OpId | undefined, { inverts }: UndoRequest): void {
  if (inverts === undefined || inverts === next) return;
  const message = `That is no longer ${author}'s latest step on ${branch}, so nothing was changed.`;
  throw new RespoolError("HEAD_MOVED", message, "`respool log` shows what came after it.");
}

function nothingTo(step: "undo" | "redo", { branch }: Scope, { author }: Call): never {
  const code = step === "undo" ? "NOTHING_TO_UNDO" : "NOTHING_TO_REDO";
  const hint = `\`${step}\` steps through your own rewinds, merges and rewrites. To go to any point, run \`respool rewind\`.`;
  throw new RespoolError(code, `${author} has nothing to ${step} on ${branch}.`, hint);
}
