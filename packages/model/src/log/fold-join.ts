import { type ChatEntry, editChat, entryKey } from "../chat/conversation.ts";
import { greatestPosition } from "../chat/positions.ts";
import { editTree } from "../files/edit-tree.ts";
import { type Change, type Entry, sameEntry } from "../files/entry.ts";
import { isBesidePath } from "../merge/besides.ts";
import { type Divergence, effectAt } from "./divergence.ts";
import type { History, Point, State } from "./history.ts";

/** For each path that a side changed: its entry where the sides agree, and otherwise the first side's. */
export function defaultEntries({ trees }: History, divergence: Divergence): Map<string, Entry | null> {
  const first = divergence.sides[0] as Point;
  return new Map(
    divergence.paths().map((path) => {
      const agreed = divergence.agreed(path);
      return [path, agreed === undefined ? trees.entry(first.tree, path) : agreed];
    }),
  );
}

/**
 * The state at a join: the union of its parents' conversations, and each path as the side that changed it left it,
 * except where `outcome` says otherwise. Also gives the rule that the outcome breaks, if it breaks one.
 */
export function joinedState(
  history: History,
  divergence: Divergence,
  outcome: readonly Change[],
): { state: State; problem?: string } {
  const [first, ...others] = divergence.sides as [Point, ...Point[]];
  const entries = defaultEntries(history, divergence);
  let problem: string | undefined;
  for (const { path, before, after } of outcome) {
    const unmerged = entries.has(path) ? (entries.get(path) ?? null) : history.trees.entry(first.tree, path);
    if (!sameEntry(before, unmerged)) problem = `it misstates what ${path} held before`;
    if (!maySet(divergence, path)) problem = `it sets ${path}, which no side changed`;
    entries.set(path, after);
  }
  const edits = [...entries].map(([path, after]) => ({ path, after }));
  const tree = editTree(history.trees, first.tree, edits, (path) => {
    problem = `it puts a file and a folder at ${path}`;
  });
  const lastPosition = greatestPosition(
    history,
    first.lastPosition,
    others.map((side) => side.lastPosition),
  );
  return { state: { tree, chat: joinedChat(history, divergence), lastPosition }, problem };
}

/** A join has no author, so it may touch only what the sides changed, and the names at which a conflict's sides land. */
export function maySet(divergence: Divergence, path: string): boolean {
  return divergence.isChanged(path) || isBesidePath(path);
}

/** An observed-remove set needs no merge: the first side takes on the effects of the ops that it had not seen. */
function joinedChat(history: History, { ops, sides }: Divergence): State["chat"] {
  const [added, removed] = [new Map<string, ChatEntry>(), [] as ChatEntry[]];
  for (const { point, seenBy } of ops) {
    if (seenBy & 1n) continue;
    const effect = effectAt(history, point);
    for (const entry of effect.removed) if (!added.delete(entryKey(entry))) removed.push(entry);
    for (const entry of effect.added) added.set(entryKey(entry), entry);
  }
  // Read afresh: a rebuild numbers the cells anew, and a divergence may be older than that.
  return editChat(history, history.point((sides[0] as Point).id).chat, [...added.values()], removed).chat;
}
