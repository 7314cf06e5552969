import type { TimelineOp } from "@respool/client/browser";
import type { Row } from "./rows.ts";

/** A piece of a line within one row, between two columns. */
export interface Stroke {
  /** `above` runs from the row's top to its middle, and `below` from there to its bottom. */
  half: "above" | "below";
  from: number;
  to: number;
  branch: string;
  /** `spur` is work that was rewound, and `back` leads from its end to the rewind. */
  style: "plain" | "spur" | "back";
}

export interface Graph {
  columns: number;
  rows: { column: number; strokes: Stroke[] }[];
}

/** Rows that follow one another in one column. It holds that column from `top` to `bottom`. */
interface Run {
  branch: string;
  isSpur: boolean;
  top: number;
  last: number;
  bottom: number;
  column: number;
}

interface Link {
  /** The run whose column it goes down. */
  along: Run;
  from: number;
  to: number;
  style: Stroke["style"];
}

/** Stands for every op before the first row. */
const ABOVE = -1;

/**
 * Gives each branch a lane, with `main` on the left. Concurrent work and rewound work get one beside it for as long as
 * they last. A branch in `continuing` may go on after the last row.
 */
export function graphOf(rows: readonly Row[], continuing: ReadonlySet<string> = new Set()): Graph {
  const { runs, runOf, links } = connect(rows);
  for (const branch of continuing) {
    const run = runs.findLast((one) => one.branch === branch && one.bottom === one.last && !one.isSpur);
    if (run) links.push({ along: run, from: run.last, to: rows.length, style: "plain" });
    if (run) run.bottom = rows.length;
  }
  place(runs);

  const drawn: Graph["rows"] = runOf.map(({ column }) => ({ column, strokes: [] }));
  for (const { along, from, to, style } of links) {
    const { column, branch } = along;
    const draw = (row: number, half: Stroke["half"], start: number, end: number): unknown =>
      drawn[row]?.strokes.push({ half, from: start, to: end, branch, style });
    draw(from, "below", drawn[from]?.column ?? column, column);
    for (let row = from + 1; row < to; row++) {
      draw(row, "above", column, column);
      draw(row, "below", column, column);
    }
    draw(to, "above", column, drawn[to]?.column ?? column);
  }
  return { columns: 1 + Math.max(0, ...runs.map(({ column }) => column)), rows: drawn };
}

function connect(rows: readonly Row[]): { runs: Run[]; runOf: Run[]; links: Link[] } {
  const [runs, runOf, links]: [Run[], Run[], Link[]] = [[], [], []];
  const rowAt = anchors(rows);
  const start = (branch: string, isSpur: boolean, top: number): Run => {
    const run = { branch, isSpur, top, last: top, bottom: top, column: 0 };
    runs.push(run);
    return run;
  };
  for (const [at, { op }] of rows.entries()) {
    const isSpur = op.rewound === "all";
    const { bases, sources } = edgesOf(op);
    const parents = [...new Set(bases.map(rowAt))];
    const extended = parents
      .flatMap((parent) => (runOf[parent]?.last === parent ? (runOf[parent] ?? []) : []))
      .filter((run) => run.branch === op.branch && run.isSpur === isSpur)
      .sort((a, b) => a.top - b.top || runs.indexOf(a) - runs.indexOf(b))[0];
    const base = extended?.last ?? parents[0];
    const run = extended ?? start(op.branch, isSpur, base ?? at);
    if (base !== undefined) links.push({ along: run, from: base, to: at, style: isSpur ? "spur" : "plain" });
    run.last = at;
    run.bottom = Math.max(run.bottom, at);
    runOf.push(run);

    for (const from of new Set([...parents, ...sources.map(rowAt)])) {
      if (from === base) continue;
      const along = runOf[from] ?? start(op.source ?? op.branch, false, ABOVE);
      along.bottom = Math.max(along.bottom, at);
      links.push({ along, from, to: at, style: along.isSpur ? "back" : "plain" });
    }
  }
  return { runs, runOf, links };
}

/** The row from which a line to an op's children starts. A folded op passes that on from its parent. */
function anchors(rows: readonly Row[]): (id: string) => number {
  const own = new Map(rows.map(({ op }, at) => [op.id, at]));
  const parentOf = new Map(rows.flatMap(({ folded }) => folded.map(({ id, parents }) => [id, parents[0]] as const)));
  return (id) => {
    let known: string | undefined = id;
    while (known !== undefined && !own.has(known)) known = parentOf.get(known);
    return own.get(known ?? "") ?? ABOVE;
  };
}

/** What an op goes on from, and what else leads into it. A rewind that stands goes on from its target. */
function edgesOf(op: TimelineOp): { bases: string[]; sources: string[] } {
  const restarts = ["session.rewound", "branch.reset", "branch.created"].includes(op.kind) && !op.only && !op.undone;
  if (restarts && op.to) return { bases: [op.to], sources: op.parents };
  const brings = (op.kind === "branch.merged" || op.kind === "branch.picked") && !op.undone;
  return { bases: op.parents, sources: brings && op.from ? [op.from] : [] };
}

/** Takes for each run the leftmost column that is free all along it. */
function place(runs: readonly Run[]): void {
  const rank = ({ branch, isSpur }: Run): number => (branch === "main" ? Number(isSpur) : 2);
  const columns: Run[][] = [];
  for (const run of runs.toSorted((a, b) => rank(a) - rank(b) || a.top - b.top)) {
    const isFree = (column: number): boolean =>
      (columns[column] ?? []).every((other) => other.bottom <= run.top || run.bottom <= other.top);
    run.column = rank(run) === 0 || columns.length === 0 ? 0 : 1;
    while (!isFree(run.column)) run.column++;
    columns[run.column] = [...(columns[run.column] ?? []), run];
  }
}
