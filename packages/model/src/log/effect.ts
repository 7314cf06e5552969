import type { ChatDifference, ChatEntry } from "../chat/conversation.ts";
import type { Change } from "../files/entry.ts";
import type { Effect, OpId, Reading } from "./op.ts";

/** An op's effect with every default filled in. */
export interface FullEffect {
  added: ChatEntry[];
  removed: ChatEntry[];
  changes: Change[];
}

/** A message adds itself. Every other op states its effect. */
export function effectOf(id: OpId, { kind, body }: Reading): FullEffect {
  if (kind === "message.appended") return { added: [{ message: id, position: id, by: id }], removed: [], changes: [] };
  return {
    added: (body.added ?? []).map(({ message, position = message }) => ({ message, position, by: id })),
    removed: (body.removed ?? []).map(({ message, position = message, by = message }) => ({ message, position, by })),
    changes: body.changes ?? [],
  };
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
