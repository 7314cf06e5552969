import {
  type ChatDifference,
  type ChatEntry,
  gistOf,
  type History,
  messageAt,
  type OpId,
  placeKey,
  type Role,
  shownAs,
} from "@respool/model";

const FIRST_MESSAGES = 100;

/** How many messages there are, and the first few of them, each on one line. */
export interface MessageLines {
  count: number;
  first: { op: OpId; role: Role; author: string; preview: string }[];
}

export interface ChatLines {
  added: MessageLines;
  removed: MessageLines;
}

/** A difference between conversations, as people are shown it. */
export function chatLines(history: History, { added, removed }: ChatDifference): ChatLines {
  return { added: linesOf(history, added), removed: linesOf(history, removed) };
}

function linesOf(history: History, entries: readonly ChatEntry[]): MessageLines {
  const shown = [...new Map(entries.map((entry) => [placeKey(entry), entry])).values()];
  const first = shown.slice(0, FIRST_MESSAGES).map((entry) => {
    const { role, content } = messageAt(history, entry);
    const author = history.point(entry.message).author ?? "";
    return { op: shownAs(history, entry), role, author, preview: gistOf(content) };
  });
  return { count: shown.length, first };
}
