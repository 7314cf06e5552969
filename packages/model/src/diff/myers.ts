import type { Marked } from "./histogram.ts";

/** A search for the middle of an edit script gives up after this many edits, or more in a long text. */
const LEAST_PATIENCE = 256;
/** How far the lines around a common one are looked at. */
const NEIGHBOURHOOD = 100;
const MOST_UNCOMMON = 1024;

type Span = [aStart: number, aEnd: number, bStart: number, bEnd: number];

/**
 * Myers's diff in linear space, which is git's default and the one that its blame uses. It keeps more lines than the
 * histogram diff, above all where many repeat. Ties fall as they do in git.
 */
export function markFewestChanges(a: Marked, b: Marked, distinctLines: number): void {
  const [aStart, aEnd, bStart, bEnd] = trimmed(a.lines, b.lines, [0, a.lines.length, 0, b.lines.length]);
  const [aKept, bKept] = [matchable(a, b, aStart, aEnd, distinctLines), matchable(b, a, bStart, bEnd, distinctLines)];
  const linesOf = ({ lines }: Marked, kept: number[]): Int32Array => Int32Array.from(kept, (at) => lines[at] as number);
  const [x, y] = [linesOf(a, aKept), linesOf(b, bKept)];
  const search = new Search(x, y);
  const spans: Span[] = [[0, x.length, 0, y.length]];
  for (let span = spans.pop(); span; span = spans.pop()) {
    const rest = trimmed(x, y, span);
    const [xStart, xEnd, yStart, yEnd] = rest;
    if (xStart < xEnd && yStart < yEnd) {
      const [xMiddle, yMiddle] = search.middleOf(rest);
      spans.push([xStart, xMiddle, yStart, yMiddle], [xMiddle, xEnd, yMiddle, yEnd]);
      continue;
    }
    for (const at of aKept.slice(xStart, xEnd)) a.changed[at] = 1;
    for (const at of bKept.slice(yStart, yEnd)) b.changed[at] = 1;
  }
}

function trimmed(x: Int32Array, y: Int32Array, [xStart, xEnd, yStart, yEnd]: Span): Span {
  const most = Math.min(xEnd - xStart, yEnd - yStart);
  let [head, tail] = [0, 0];
  while (head < most && x[xStart + head] === y[yStart + head]) head++;
  while (head + tail < most && x[xEnd - tail - 1] === y[yEnd - tail - 1]) tail++;
  return [xStart + head, xEnd - tail, yStart + head, yEnd - tail];
}

/** The least power of two whose square is over `count`. */
function roughRoot(count: number): number {
  return 1 << Math.ceil((32 - Math.clz32(count)) / 2);
}

/**
 * The indexes of the lines worth matching. It marks the rest: those that `other` lacks, and common ones, such as a blank
 * or a brace, that stand among many new lines and would match only by chance.
 */
function matchable(text: Marked, other: Marked, start: number, end: number, distinctLines: number): number[] {
  const counts = new Int32Array(distinctLines);
  for (const line of other.lines) counts[line] = (counts[line] as number) + 1;
  const matches = (at: number): number => counts[text.lines[at] as number] as number;
  const many = Math.min(MOST_UNCOMMON, roughRoot(text.lines.length));
  const around = (at: number, step: number): { fresh: number; common: number } => {
    const found = { fresh: 0, common: 1 };
    for (let next = at + step; next >= start && next < end && Math.abs(next - at) <= NEIGHBOURHOOD; next += step) {
      if (matches(next) > 0 && matches(next) < many) break;
      found[matches(next) === 0 ? "fresh" : "common"]++;
    }
    return found;
  };
  const isStray = (at: number): boolean => {
    const [above, below] = [around(at, -1), around(at, 1)];
    return above.fresh > 0 && below.fresh > 0 && above.fresh + below.fresh > 3 * (above.common + below.common);
  };
  const kept: number[] = [];
  for (let at = start; at < end; at++) {
    if (matches(at) === 0 || (matches(at) >= many && isStray(at))) text.changed[at] = 1;
    else kept.push(at);
  }
  return kept;
}

/** The paths from one corner of a span: on each diagonal, `x - y`, the furthest `x` that has been reached. */
class Front {
  low = 0;
  high = 0;
  readonly #reach: Int32Array;
  readonly #zero: number;
  readonly #nowhere: number;

  constructor(xLength: number, yLength: number, nowhere: number) {
    this.#reach = new Int32Array(xLength + yLength + 3);
    this.#zero = yLength + 1;
    this.#nowhere = nowhere;
  }

  begin(x: number, y: number): void {
    this.low = this.high = x - y;
    this.set(x - y, x);
  }

  /** Goes on to the diagonals of one more edit, within those of the span. */
  widen(lowest: number, highest: number): void {
    if (this.low > lowest) this.set(--this.low - 1, this.#nowhere);
    else this.low++;
    if (this.high < highest) this.set(++this.high + 1, this.#nowhere);
    else this.high--;
  }

  covers(diagonal: number): boolean {
    return diagonal >= this.low && diagonal <= this.high;
  }

  at(diagonal: number): number {
    return this.#reach[this.#zero + diagonal] as number;
  }

  set(diagonal: number, x: number): void {
    this.#reach[this.#zero + diagonal] = x;
  }
}

class Search {
  readonly #x: Int32Array;
  readonly #y: Int32Array;
  readonly #ahead: Front;
  readonly #back: Front;

  constructor(x: Int32Array, y: Int32Array) {
    this.#x = x;
    this.#y = y;
    this.#ahead = new Front(x.length, y.length, -1);
    this.#back = new Front(x.length, y.length, 2 ** 31 - 1);
  }

  /** Where the shortest paths from a span's two corners meet. */
  middleOf(span: Span): [x: number, y: number] {
    const [xs, ys, ahead, back] = [this.#x, this.#y, this.#ahead, this.#back];
    const [xStart, xEnd, yStart, yEnd] = span;
    const meetsAhead = (xEnd - xStart + yEnd - yStart) % 2 === 1;
    ahead.begin(xStart, yStart);
    back.begin(xEnd, yEnd);
    for (let left = Math.max(LEAST_PATIENCE, roughRoot(xs.length + ys.length + 3)); left > 0; left--) {
      ahead.widen(xStart - yEnd, xEnd - yStart);
      for (let diagonal = ahead.high; diagonal >= ahead.low; diagonal -= 2) {
        let x = Math.max(ahead.at(diagonal - 1) + 1, ahead.at(diagonal + 1));
        while (x < xEnd && x - diagonal < yEnd && xs[x] === ys[x - diagonal]) x++;
        ahead.set(diagonal, x);
        if (meetsAhead && back.covers(diagonal) && back.at(diagonal) <= x) return [x, x - diagonal];
      }
      back.widen(xStart - yEnd, xEnd - yStart);
      for (let diagonal = back.high; diagonal >= back.low; diagonal -= 2) {
        let x = Math.min(back.at(diagonal - 1), back.at(diagonal + 1) - 1);
        while (x > xStart && x - diagonal > yStart && xs[x - 1] === ys[x - diagonal - 1]) x--;
        back.set(diagonal, x);
        if (!meetsAhead && ahead.covers(diagonal) && x <= ahead.at(diagonal)) return [x, x - diagonal];
      }
    }
    return this.#furthest(span);
  }

  /** The end of the path that has come furthest from its corner. */
  #furthest([xStart, xEnd, yStart, yEnd]: Span): [x: number, y: number] {
    let best = { x: xStart, y: yStart, way: -1 };
    for (const front of [this.#back, this.#ahead]) {
      for (let diagonal = front.high; diagonal >= front.low; diagonal -= 2) {
        const x = Math.max(xStart, yStart + diagonal, Math.min(front.at(diagonal), xEnd, yEnd + diagonal));
        const y = x - diagonal;
        const way = front === this.#ahead ? x + y - xStart - yStart : xEnd + yEnd - x - y;
        if (way > best.way) best = { x, y, way };
      }
    }
    return [best.x, best.y];
  }
}
