import type { SessionBeforeCompactEvent, SessionEntry } from "@earendil-works/pi-coding-agent";
import { lineOf, messageOf, type PiMessage } from "./line.ts";
import type { View } from "./view.ts";

const FILE_LISTS = { read: "read", write: "written", edit: "edited" } as const;

/**
 * Changes what Pi is about to summarise into those of its messages that the log still has. Others' messages are not
 * among them, since they stay in the conversation beside the summary.
 */
export function summariseOnlyWhatHolds(
  { preparation, branchEntries }: SessionBeforeCompactEvent,
  { ops, judged }: View,
  { entries, ties }: { entries: readonly SessionEntry[]; ties: ReadonlyMap<string, string> },
): void {
  const [inLog, line] = [new Set(ops), new Set(lineOf(branchEntries))];
  const holds = (entry: SessionEntry): boolean => {
    const op = ties.get(entry.id);
    return op !== undefined && judged.has(op) ? inLog.has(op) : line.has(entry);
  };
  if (entries.every((entry) => holds(entry) === line.has(entry))) return;

  const kept = new Set(branchEntries.slice(branchEntries.findIndex(({ id }) => id === preparation.firstKeptEntryId)));
  const replaced = entries.filter((entry) => holds(entry) && (entry.type === "compaction" || !kept.has(entry)));
  const earlier = replaced.findLast((entry) => entry.type === "compaction");
  const messages = replaced.flatMap((entry) => (entry === earlier ? [] : (messageOf(entry) ?? [])));
  const ofSplitTurn = new Set(preparation.turnPrefixMessages);
  preparation.previousSummary = earlier?.summary;
  preparation.messagesToSummarize = messages.filter((message) => !ofSplitTurn.has(message));
  preparation.turnPrefixMessages = messages.filter((message) => ofSplitTurn.has(message));
  preparation.fileOps = filesOf(messages, earlier?.details);
}

/** Pi lists these files below its summary, with those of the summary before. */
function filesOf(messages: PiMessage[], earlier: unknown): SessionBeforeCompactEvent["preparation"]["fileOps"] {
  const { readFiles, modifiedFiles } = (earlier ?? {}) as { readFiles?: string[]; modifiedFiles?: string[] };
  const files = { read: new Set(readFiles), written: new Set<string>(), edited: new Set(modifiedFiles) };
  for (const block of messages.flatMap((message) => (message.role === "assistant" ? message.content : []))) {
    if (block.type !== "toolCall" || !Object.hasOwn(FILE_LISTS, block.name)) continue;
    const { path } = block.arguments;
    if (typeof path === "string") files[FILE_LISTS[block.name as keyof typeof FILE_LISTS]].add(path);
  }
  return files;
}
