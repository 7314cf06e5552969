import type { Entry } from "./entry.ts";
import { gistOf } from "./message.ts";

/** What Gemini has the model answer to a summary. Nothing else in the file marks one. */
const ACKNOWLEDGEMENT = gistOf({ type: "gemini", content: "Got it. Thanks for the additional context!" });

export interface Compression {
  summary: Entry;
  keepFrom?: Entry;
  /** Each row that says nothing new, and the entry that it stands for. */
  copies: Map<Entry, Entry | undefined>;
}

/**
 * To compress, Gemini appends a summary, an acknowledgement and a copy of each message that it keeps, all under new
 * ids, and then removes the rest. `before` and `after` are the messages around that removal.
 */
export function compressionIn(before: readonly Entry[], after: readonly Entry[]): Compression | undefined {
  const [summary, acknowledgement, ...kept] = after;
  if (summary?.row?.type !== "user" || !acknowledgement?.row || acknowledgement.gist !== ACKNOWLEDGEMENT)
    return undefined;
  const older = before.slice(0, before.indexOf(summary));
  const copies = new Map<Entry, Entry | undefined>();
  let keepFrom: Entry | undefined;
  for (const copy of kept.toReversed()) {
    const at = older.findLastIndex(({ gist }) => gist === copy.gist);
    // With no original, what was kept counts as said again.
    if (at < 0) return { summary, copies: new Map([[acknowledgement, summary]]) };
    [keepFrom] = older.splice(at);
    copies.set(copy, keepFrom);
  }
  return { summary, keepFrom, copies: copies.set(acknowledgement, keepFrom ? older.at(-1) : summary) };
}
