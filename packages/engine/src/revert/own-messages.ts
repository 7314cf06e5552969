import { type ChatDifference, type ChatEntry, effectOf, type History, placeKey } from "@respool/model";

/** Narrows a rewind's change to the conversation to what `author` did. */
export function ownMessages(history: History, author: string, chat: ChatDifference): ChatDifference {
  const isOwn = (entry: ChatEntry): boolean => ownerOf(history, entry) === author;
  const removed = chat.removed.filter(isOwn);
  const uncovered = othersUnderOwnSummaries(history, author, chat);
  const hasSummary = (entries: ChatEntry[]): boolean => entries.some((entry) => isSummary(history, entry));
  // Another's summary that stays still stands for what it replaced.
  const staysSummarised = hasSummary([...chat.removed.filter((entry) => !isOwn(entry)), ...uncovered]);
  const freed = new Set(underOwnSummaries(history, author, removed).map(placeKey));
  const restoresAll = hasSummary(removed);
  const restored = chat.added.filter((entry) =>
    staysSummarised ? freed.has(placeKey(entry)) : restoresAll || isOwn(entry),
  );
  return { added: [...restored, ...uncovered], removed };
}

/** Others' messages from after a rewind's target, which only this author's summaries still stand for. */
export function othersUnderOwnSummaries(history: History, author: string, chat: ChatDifference): ChatEntry[] {
  const atTarget = new Set(chat.added.map(placeKey));
  return underOwnSummaries(history, author, chat.removed).filter(
    (entry) => ownerOf(history, entry) !== author && !atTarget.has(placeKey(entry)),
  );
}

function underOwnSummaries(history: History, author: string, entries: readonly ChatEntry[]): ChatEntry[] {
  return entries.flatMap((entry) => {
    if (!isSummary(history, entry) || ownerOf(history, entry) !== author) return [];
    const { removed } = effectOf(entry.message, history.reading(entry.message));
    return [...removed, ...underOwnSummaries(history, author, removed)];
  });
}

/** A merged message is the work of whoever merged it, as its files are. */
function ownerOf(history: History, { message, position }: ChatEntry): string | null {
  const [point, placer] = [history.point(message), history.findPoint(position.slice(0, message.length))];
  // A later summary may have taken a merged message's place.
  return placer?.kind === "branch.merged" && placer.generation > point.generation ? placer.author : point.author;
}

function isSummary(history: History, { message }: ChatEntry): boolean {
  return history.point(message).kind === "context.compacted";
}
