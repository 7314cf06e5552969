import type { ContextEvent, SessionEntry } from "@earendil-works/pi-coding-agent";
import { storedIn } from "../stored.ts";

export type PiMessage = ContextEvent["messages"][number];

/** One message of a request, with the id of the entry that holds it, if any does. */
export interface Item {
  message: PiMessage;
  row?: string;
}

/** The entries of a branch that Pi builds its context from: the latest summary, and then what that kept. */
export function lineOf(branch: readonly SessionEntry[]): SessionEntry[] {
  const at = branch.findLastIndex(({ type }) => type === "compaction");
  const summary = branch[at];
  if (summary?.type !== "compaction") return [...branch];
  const kept = branch.findIndex(({ id }) => id === summary.firstKeptEntryId);
  return [summary, ...branch.slice(kept < 0 ? at : kept).filter(({ type }) => type !== "compaction")];
}

/** The message that Pi makes of an entry. Its system messages are its own affair. */
export function messageOf(entry: SessionEntry): PiMessage | undefined {
  const timestamp = Date.parse(entry.timestamp);
  switch (entry.type) {
    case "message":
      return (entry.message.role as string) === "system" ? undefined : entry.message;
    case "compaction":
      return { role: "compactionSummary", summary: entry.summary, tokensBefore: entry.tokensBefore, timestamp };
    case "branch_summary":
      return { role: "branchSummary", summary: entry.summary, fromId: entry.fromId, timestamp };
    case "custom_message": {
      const { customType, content, display, details } = entry;
      return { role: "custom", customType, content, display, details, timestamp };
    }
    default:
      return undefined;
  }
}

export function userText(text: string, timestamp = 0): PiMessage {
  return { role: "user", content: [{ type: "text", text }], timestamp };
}

/** Tells a message from its neighbours, also in a copy whose content another extension has changed. */
export function keyOf(message: PiMessage): string {
  if (message.role === "toolResult") return `result ${message.toolCallId}`;
  if (message.role === "custom") return `custom ${message.customType} ${JSON.stringify(message.content)}`;
  return message.role === "compactionSummary" ? message.role : `${message.role} ${message.timestamp}`;
}

/** Finds the entry of each message that Pi is about to send, and puts the stored notices in their places. */
export function itemsOf(messages: readonly PiMessage[], line: readonly SessionEntry[]): Item[] {
  const places = new Map<string, number[]>();
  for (const [place, entry] of line.entries()) {
    const message = messageOf(entry);
    const key = message && keyOf(message);
    if (key && !places.get(key)?.push(place)) places.set(key, [place]);
  }
  const items: Item[] = [];
  let next = 0;
  const addNotices = (end: number): void => {
    for (; next < end; next++) {
      const entry = line[next];
      const text = entry && storedIn(entry, "respool-notice")?.text;
      if (entry && text) items.push({ message: userText(text, Date.parse(entry.timestamp)), row: entry.id });
    }
  };
  for (const message of messages) {
    const place = places.get(keyOf(message))?.shift();
    if (place !== undefined) addNotices(place);
    items.push({ message, row: place === undefined ? undefined : line[place]?.id });
  }
  addNotices(line.length);
  return items;
}
