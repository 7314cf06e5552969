import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Item, messageOf } from "./line.ts";
import type { View } from "./view.ts";

export interface Sources {
  /** What Pi would send. */
  items: readonly Item[];
  /** The entries that those come from. One that gave no item was left out on purpose. */
  line: readonly SessionEntry[];
  /** The entries of every branch. */
  entries: readonly SessionEntry[];
  ties: ReadonlyMap<string, string>;
}

/**
 * The log's conversation, in Pi's own messages wherever it has them. What the log knows nothing of, such as a notice,
 * stays with the message before it, and what is newer than the view comes last.
 */
export function arrange({ ops, foreign, judged }: View, { items, line, entries, ties }: Sources): Item[] {
  const opOf = ({ row }: Item): string | undefined => {
    const op = row === undefined ? undefined : ties.get(row);
    return op !== undefined && judged.has(op) ? op : undefined;
  };
  const groups = new Map<string | undefined, Item[]>();
  const add = (op: string | undefined, item: Item): void => {
    if (!groups.get(op)?.push(item)) groups.set(op, [item]);
  };
  const newer = items.findLastIndex((item) => opOf(item) !== undefined) + 1;
  let anchor: string | undefined;
  for (const item of items.slice(0, newer)) {
    anchor = opOf(item) ?? anchor;
    add(anchor, item);
  }
  const onLine = new Set(line.map(({ id }) => ties.get(id)));
  for (const entry of entries) {
    const op = ties.get(entry.id);
    const message = op === undefined || onLine.has(op) ? undefined : messageOf(entry);
    if (message) add(op, { message, row: entry.id });
  }
  const said = ops.flatMap((op) => groups.get(op) ?? foreign.get(op)?.map((message) => ({ message })) ?? []);
  return [...(groups.get(undefined) ?? []), ...said, ...items.slice(newer)];
}
