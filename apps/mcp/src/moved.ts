import type { OpSummary } from "@respool/client";
import { LIST_LENGTH } from "./bounds.ts";
import type { Outcome } from "./tool.ts";
import { counted, type Lists, listLines, messagesText } from "./views.ts";

interface Move extends Lists {
  messages: NonNullable<OpSummary["messages"]>;
}

/** Tells of a move of chat and files. `back` says how to reverse it, and a dry run has none. */
export function moved(heading: string, reply: Move, back?: string): Outcome {
  const { changed = [], conflicts = [], messages } = reply;
  const movedChat = messages.added + messages.removed > 0;
  const notes = [
    changed.length > 0 && "These files have changed on disk. Read them again before you rely on them.",
    changed.length > LIST_LENGTH && "`diff` with `stat` lists every file that differs between two points.",
    conflicts.length > 0 && "To settle a conflict, edit its markers away, or use `resolve`.",
    (movedChat || changed.length > 0) && back,
  ].filter((note) => typeof note === "string");
  const lines = [
    `${heading}: ${counted(changed.length, "file")} changed, ${messagesText(messages)}.`,
    ...listLines(reply),
  ];
  return { reply, lines, notes: back ? notes : ["This was a dry run. Nothing was changed."], movedChat };
}
