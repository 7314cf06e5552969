import { type ChatDifference, type ChatEntry, diffChats } from "../chat/conversation.ts";
import type { Message } from "../chat/message.ts";
import { diffTrees } from "../files/diff-trees.ts";
import type { Change } from "../files/entry.ts";
import type { History, Point } from "./history.ts";
import type { Effect, OpId, Reading } from "./op.ts";

/** An op's effect with every default filled in. */
export interface FullEffect {
  added: ChatEntry[];
  removed: ChatEntry[];
  changes: Change[];
}

/** The message that an op holds, if it holds one. */
export function messageIn({ kind, body }: Reading): Message | undefined {
  return kind === "message.appended" ? body : body.message;
}

/** A message adds itself. Every other op states its effect. */
export function effectOf(id: OpId, { kind, body }: Reading): FullEffect {
  if (kind === "message.appended") return { added: [{ message: id, position: id, by: id }], removed: [], changes: [] };
  // An op's only new position has the op's own id.
  const isOnlyEntry = body.added?.length === 1;
  return {
    added: (body.added ?? []).map(({ message = id, position = message }, index) => ({
      message,
      position: position !== "end" ? position : isOnlyEntry ? id : `${id}:${index}`,
      by: id,
    })),
    removed: (body.removed ?? []).map(({ message, position = message, by = message }) => ({ message, position, by })),
    changes: body.changes ?? [],
  };
}

/** The messages that a compaction replaced with its summary. Any other op stands for none. */
export function summarisedBy(history: History, id: OpId): OpId[] {
  if (history.point(id).kind !== "context.compacted") return [];
  return effectOf(id, history.reading(id)).removed.map(({ message }) => message);
}

/** States an effect as briefly as `effectOf` allows. */
export function stateEffect({ added, removed }: ChatDifference, changes: Change[]): Effect {
  const effect: Effect = {};
  const place = ({ message, position }: ChatEntry): { message: OpId; position?: string } =>
    position === message ? { message } : { message, position };
  if (added.length > 0) effect.added = added.map(place);
  if (removed.length > 0) {
    effect.removed = removed.map((entry) =>
      entry.by === entry.message ? place(entry) : { ...place(entry), by: entry.by },
    );
  }
  if (changes.length > 0) effect.changes = changes;
  return effect;
}

/** The effect that turns one point into another. */
export function effectBetween(history: History, from: Point, to: Point): Effect {
  return stateEffect(diffChats(history, from.chat, to.chat), diffTrees(history.trees, from.tree, to.tree));
}
