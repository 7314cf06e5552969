import { compareText } from "../files/paths.ts";
import type { OpId } from "../log/op.ts";
import { comparePositions, type Position, type PositionId, type Positions } from "./positions.ts";

/** One member of a conversation's observed-remove set: `message`, put at `position` by the op `by`. */
export interface ChatEntry {
  message: OpId;
  position: PositionId;
  by: OpId;
}

/** Names a conversation by its last cell. `null` is the empty conversation. */
export type Chat = number | null;

/** Conversations are lists linked from the end. Points share their common start, and an append adds one cell. */
export interface Cell extends ChatEntry {
  previous: Chat;
  /** How many cells there are up to and including this one. */
  length: number;
}

export interface Cells extends Positions {
  findPosition(id: PositionId): Position | undefined;
  cell(id: number): Cell;
  /** Gives an id greater than that of every cell so far. */
  addCell(cell: Cell): number;
}

/** Cells, and as much of each op's point as tells how old its message is. */
export interface CellsAndPoints extends Cells {
  point(id: OpId): { parents: readonly OpId[]; chat: Chat };
}

export function entryKey({ message, position, by }: ChatEntry): string {
  return `${message} ${position} ${by}`;
}

/** Entries that differ only in who added them show as one message. */
export function placeKey({ message, position }: ChatEntry): string {
  return `${message} ${position}`;
}

/** The conversation's entries, newest first. */
export function* entriesOf(cells: Cells, chat: Chat): Generator<Cell> {
  for (let id = chat; id !== null; ) {
    const cell = cells.cell(id);
    yield cell;
    id = cell.previous;
  }
}

/**
 * The entries that show, newest first: one for each message. That is the one at the message's own position if there is
 * one, and otherwise the first. Only on meeting an entry at another position does this read ahead.
 */
export function* shownEntries(history: CellsAndPoints, chat: Chat): Generator<Cell> {
  const shown = new Set<OpId>();
  const placeOf = placesIn(history, chat);
  for (const cell of entriesOf(history, chat)) {
    const { message, position } = cell;
    if (shown.has(message) || (position !== message && placeOf(message) !== position)) continue;
    shown.add(message);
    yield cell;
  }
}

/**
 * Gives a function that finds the position at which a message shows, if the conversation has it. A cell that was made
 * before the message cannot hold it, so the cost follows the message's age and not the conversation's length.
 */
export function placesIn(history: CellsAndPoints, chat: Chat): (message: OpId) => PositionId | undefined {
  const places = new Map<OpId, PositionId>();
  let unread = chat;
  return (message) => {
    const [parent] = history.point(message).parents;
    const older = (parent === undefined ? null : history.point(parent).chat) ?? -1;
    while (unread !== null && unread > older) {
      const cell = history.cell(unread);
      if (places.get(cell.message) !== cell.message) places.set(cell.message, cell.position);
      unread = cell.previous;
    }
    return places.get(message);
  };
}

/** The conversation's messages, newest first, each once. */
export function* messagesOf(history: CellsAndPoints, chat: Chat): Generator<OpId> {
  for (const { message } of shownEntries(history, chat)) yield message;
}

/** Removes and adds entries, rewriting the list only from the first one affected. Counts those to remove that were absent. */
export function editChat(
  cells: Cells,
  chat: Chat,
  added: readonly ChatEntry[],
  removed: readonly ChatEntry[],
): { chat: Chat; absent: number } {
  const compare = (a: ChatEntry, b: ChatEntry): number =>
    comparePositions(cells, a.position, b.position) || compareText(a.message, b.message) || compareText(a.by, b.by);
  const toAdd = [...added].sort(compare);
  const toRemove = new Map(removed.map((entry) => [entryKey(entry), entry]));
  const kept: ChatEntry[] = [];

  let start = chat;
  let length = 0;
  // Found only once a kept entry is met, since a plain rewind removes all that it passes.
  let least: ChatEntry | null | undefined;
  for (const cell of entriesOf(cells, chat)) {
    if (!toRemove.delete(entryKey(cell))) {
      if (least === undefined) {
        const sought = [...toAdd.slice(0, 1), ...toRemove.values()].filter(({ position }) =>
          cells.findPosition(position),
        );
        least = sought.reduce<ChatEntry | null>((a, b) => (a && compare(a, b) < 0 ? a : b), null);
      }
      if (least === null || compare(cell, least) < 0) {
        length = cell.length;
        break;
      }
      kept.push(cell);
    }
    start = cell.previous;
  }

  // Two sorted runs, which the sort merges in one pass.
  const tail = toAdd.length > 0 ? [...kept.reverse(), ...toAdd].sort(compare) : kept.reverse();
  for (const { message, position, by } of tail) {
    start = cells.addCell({ message, position, by, previous: start, length: ++length });
  }
  return { chat: start, absent: toRemove.size };
}

export interface ChatDifference {
  /** Entries of the first conversation whose message the second lacks at that position, oldest first. */
  removed: ChatEntry[];
  /** The other way round, one entry for each message. */
  added: ChatEntry[];
}

/** The cells that only one of two conversations has, newest first, and the start that they share. */
export function partChats(cells: Cells, from: Chat, to: Chat): { old: Cell[]; now: Cell[]; start: Chat } {
  const [old, now]: [Cell[], Cell[]] = [[], []];
  let [a, b] = [from, to];
  while (a !== b) {
    const [cellA, cellB] = [a === null ? null : cells.cell(a), b === null ? null : cells.cell(b)];
    if (cellA && cellA.length >= (cellB?.length ?? 0)) {
      old.push(cellA);
      a = cellA.previous;
    } else if (cellB) {
      now.push(cellB);
      b = cellB.previous;
    }
  }
  return { old, now, start: a };
}

/** Whether `diffChats` would find nothing. It stops at the first difference. */
export function isSameChat(cells: Cells, first: Chat, second: Chat): boolean {
  const keyOf = (chat: Chat): string => (chat === null ? "" : placeKey(cells.cell(chat)));
  // Entries that differ only in who added them are neighbours.
  const before = (chat: Chat, key: string): Chat => {
    let id = chat;
    while (id !== null && keyOf(id) === key) id = cells.cell(id).previous;
    return id;
  };
  for (let [a, b] = [first, second]; a !== b; ) {
    const key = keyOf(a);
    if (key !== keyOf(b)) return false;
    [a, b] = [before(a, key), before(b, key)];
  }
  return true;
}

/** Compares two conversations, reading only back to the start that they share. */
export function diffChats(cells: Cells, from: Chat, to: Chat): ChatDifference {
  const { old, now, start } = partChats(cells, from, to);
  // The last shared cell may be a twin of the first unshared one.
  const shared = start === null ? [] : [placeKey(cells.cell(start))];
  const [oldKeys, nowKeys] = [new Set([...shared, ...old.map(placeKey)]), new Set([...shared, ...now.map(placeKey)])];
  const added = new Map(now.reverse().map((cell) => [placeKey(cell), cell]));
  return {
    removed: old.reverse().filter((cell) => !nowKeys.has(placeKey(cell))),
    added: [...added.values()].filter((cell) => !oldKeys.has(placeKey(cell))),
  };
}
