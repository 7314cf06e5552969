import {
  type ChatDifference,
  type ChatEntry,
  diffChats,
  effectOf,
  invert,
  nextToInvert,
  type OpId,
  type Point,
  placeKey,
  RespoolError,
  stateEffect,
  UNDO_STACK_KINDS,
} from "@respool/model";
import type { Call } from "../call.ts";
import type { Scope } from "../scope.ts";
import { carryOver } from "./carry-over.ts";
import { type Moved, move } from "./move.ts";

export interface Inverted extends Moved {
  op: OpId;
  inverts: OpId;
  warnings: string[];
}

/** Inverts this author's latest rewind on the branch, or for `redo` their latest undo. Later work stays. */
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
      const changes = carryOver(
        history.trees,
        present.tree,
        effectOf(inverts, history.reading(inverts)).changes.map(invert),
      );
      const chat = invertChat(scope, history.point(inverts));
      const body = { inverts, ...stateEffect(chat, changes) };
      return {
        changes,
        chat,
        commit: (moved) => ({ op: scope.add(call.author, { kind, body }).id, inverts, ...moved, warnings: [] }),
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
function invertChat({ log: { history }, head }: Scope, op: Point): ChatDifference {
  const { added, removed } = effectOf(op.id, history.reading(op.id));
  const towardsBefore = diffChats(history, head.chat, history.point(op.parents[0] ?? op.id).chat);
  const among = (entries: ChatEntry[], wanted: ChatEntry[]): ChatEntry[] => {
    const places = new Set(wanted.map(placeKey));
    return entries.filter((entry) => places.has(placeKey(entry)));
  };
  return { added: among(towardsBefore.added, removed), removed: among(towardsBefore.removed, added) };
}

function nothingTo(step: "undo" | "redo", { branch }: Scope, { author }: Call): never {
  const code = step === "undo" ? "NOTHING_TO_UNDO" : "NOTHING_TO_REDO";
  const hint = `\`${step}\` steps through your own rewinds. To go to any point, run \`respool rewind\`.`;
  throw new RespoolError(code, `${author} has nothing to ${step} on ${branch}.`, hint);
}
