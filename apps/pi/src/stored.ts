import type { SessionEntry } from "@earendil-works/pi-coding-agent";

/** What the extension keeps in Pi's session, by the entry's `customType`. Pi shows none of it, to user or model. */
export interface Stored {
  /** Ops by entry id. A fork copies these entries, so each names whose they are. */
  "respool-ties": { conversation: string; session: string; ties: Record<string, string> };
  "respool-tree": { restoresFiles: boolean };
  /** What the model was told at this place. */
  "respool-notice": { text: string };
}

/** A session file may have been edited, so any field may be missing. */
export function storedIn<Type extends keyof Stored>(
  entry: SessionEntry,
  type: Type,
): Partial<Stored[Type]> | undefined {
  if (entry.type !== "custom" || entry.customType !== type) return undefined;
  return typeof entry.data === "object" && entry.data !== null ? entry.data : undefined;
}
