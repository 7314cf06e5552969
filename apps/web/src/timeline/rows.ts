import type { TimelineOp } from "@respool/client/browser";

/** One line of the timeline: an op, and what is folded under it. */
export interface Row {
  op: TimelineOp;
  /** Under a tool call: its file changes and results. */
  folded: TimelineOp[];
  /** Only if it is a call that has such ops. */
  isOpen?: boolean;
  /** It belongs to a call that is open. */
  isInside?: boolean;
}

/** The point that choosing a row goes to. */
export function pointOf({ op, folded }: Row): string {
  return (folded.at(-1) ?? op).id;
}

/** Folds each tool call with the file changes and results that its author recorded until it was answered. */
export function rowsOf(ops: readonly TimelineOp[], opened: ReadonlySet<string>): Row[] {
  const rows: Row[] = [];
  const running = new Map<string, { row: Row; waiting: Set<string> }>();
  for (const op of ops) {
    const key = JSON.stringify([op.branch, op.author]);
    const call = running.get(key);
    if (call && belongs(op, call.row.op, call.waiting)) {
      call.row.isOpen = opened.has(call.row.op.id);
      if (call.row.isOpen) rows.push({ op, folded: [], isInside: true });
      else call.row.folded.push(op);
      for (const id of op.results ?? []) call.waiting.delete(id);
      if (call.waiting.size === 0) running.delete(key);
      continue;
    }
    const row: Row = { op, folded: [] };
    rows.push(row);
    running.delete(key);
    if (op.calls) running.set(key, { row, waiting: new Set(op.calls.map(({ id }) => id)) });
  }
  return rows;
}

function belongs(op: TimelineOp, call: TimelineOp, waiting: ReadonlySet<string>): boolean {
  if ((op.rewound === "all") !== (call.rewound === "all") || op.problem) return false;
  return op.kind === "file.patched" || (!op.words && !op.calls && !!op.results?.every((id) => waiting.has(id)));
}

/** The index of the row that shows each op. */
export function indexOfOps(rows: readonly Row[]): Map<string, number> {
  return new Map(rows.flatMap(({ op, folded }, at) => [op, ...folded].map(({ id }) => [id, at] as const)));
}
