import { diffArrays } from "diff";
import { matchUniqueLines } from "./unique-lines.ts";

/** A line that occurs more often than this anchors nothing. */
const MAX_OCCURRENCES = 64;
/** Work is bounded by steps and by edit length, never by time, so that every replica gets the same answer. */
const STEPS_PER_LINE = 60;
const MIN_STEPS = 2_000_000;
const MAX_EDIT_LENGTH = 1000;

/** Lines as numbers, where equal lines have equal numbers, with a mark on each that the other text lacks. */
export interface Marked {
  lines: Int32Array;
  changed: Uint8Array;
}

/** Half-open stretches of the two texts. */
type Span = [aStart: number, aEnd: number, bStart: number, bEnd: number];

/**
 * The histogram diff, which git also uses to merge: match the longest run around the rarest common line, then do the
 * same on each side of it. Thousands of evenly spread edits make that quadratic, so what remains when the steps run out
 * is cut at its unique lines and tried once more. What remains after that is marked as changed.
 */
export function markChanges(a: Marked, b: Marked, distinctLines: number): void {
  const left = markSpans(a, b, distinctLines, [[0, a.lines.length, 0, b.lines.length]]);
  if (left.length === 0) return;
  const pieces = left.flatMap((span) => cutAtUniqueLines(a, b, span));
  for (const span of markSpans(a, b, distinctLines, pieces)) markAll(a, b, span);
}

/** Gives the spans for which no steps were left. */
function markSpans(a: Marked, b: Marked, distinctLines: number, spans: Span[]): Span[] {
  const finder = new RunFinder(a.lines, b.lines, distinctLines);
  while (spans.length > 0 && finder.hasSteps) {
    const span = spans.pop() as Span;
    const [aStart, aEnd, bStart, bEnd] = span;
    const run = aStart < aEnd && bStart < bEnd ? finder.find(span) : "none";
    if (typeof run !== "string") spans.push([run[1], aEnd, run[3], bEnd], [aStart, run[0], bStart, run[2]]);
    else if (run === "none" || !markByEditDistance(a, b, span)) markAll(a, b, span);
  }
  return spans;
}

function markAll(a: Marked, b: Marked, [aStart, aEnd, bStart, bEnd]: Span): void {
  a.changed.fill(1, aStart, aEnd);
  b.changed.fill(1, bStart, bEnd);
}

function cutAtUniqueLines(a: Marked, b: Marked, [aStart, aEnd, bStart, bEnd]: Span): Span[] {
  const spans: Span[] = [];
  let [aFrom, bFrom] = [aStart, bStart];
  for (const [inA, inB] of matchUniqueLines(a.lines.subarray(aStart, aEnd), b.lines.subarray(bStart, bEnd))) {
    spans.push([aFrom, aStart + inA, bFrom, bStart + inB]);
    [aFrom, bFrom] = [aStart + inA + 1, bStart + inB + 1];
  }
  return [...spans, [aFrom, aEnd, bFrom, bEnd]];
}

class RunFinder {
  readonly #a: Int32Array;
  readonly #b: Int32Array;
  /** For each distinct line, how often and where first it occurs in the span of `a`; for each place, where next. */
  readonly #count: Int32Array;
  readonly #first: Int32Array;
  readonly #next: Int32Array;
  #steps: number;

  constructor(a: Int32Array, b: Int32Array, distinctLines: number) {
    this.#a = a;
    this.#b = b;
    this.#count = new Int32Array(distinctLines);
    this.#first = new Int32Array(distinctLines);
    this.#next = new Int32Array(a.length);
    this.#steps = MIN_STEPS + STEPS_PER_LINE * (a.length + b.length);
  }

  get hasSteps(): boolean {
    return this.#steps >= 0;
  }

  find(span: Span): Span | "none" | "too common" {
    const [aStart, aEnd, bStart, bEnd] = span;
    this.#steps -= aEnd - aStart + bEnd - bStart;
    for (let at = aEnd - 1; at >= aStart; at--) {
      const line = this.#a[at] as number;
      this.#next[at] = this.#count[line] ? (this.#first[line] as number) : -1;
      this.#first[line] = at;
      (this.#count[line] as number)++;
    }
    const run = this.#bestRun(span);
    for (let at = aStart; at < aEnd; at++) this.#count[this.#a[at] as number] = 0;
    return run;
  }

  #bestRun(span: Span): Span | "none" | "too common" {
    let best: Span | undefined;
    let rarest = MAX_OCCURRENCES + 1;
    let anyCommon = false;
    for (let inB = span[2], resume = inB + 1; inB < span[3]; inB = resume++) {
      const line = this.#b[inB] as number;
      const count = this.#count[line] as number;
      anyCommon ||= count > 0;
      if (count === 0 || count > rarest) continue;
      for (let inA = this.#first[line] as number; inA >= 0; ) {
        const [run, rarity] = this.#widen(span, inA, inB);
        resume = Math.max(resume, run[3]);
        if (rarity < rarest || run[1] - run[0] > (best ? best[1] - best[0] : 1)) [best, rarest] = [run, rarity];
        while (inA >= 0 && inA < run[1]) inA = this.#next[inA] as number;
      }
    }
    return best && rarest <= MAX_OCCURRENCES ? best : anyCommon ? "too common" : "none";
  }

  /** The run of equal lines through a matching pair, and how often its rarest line occurs. */
  #widen([aStart, aEnd, bStart, bEnd]: Span, inA: number, inB: number): [Span, number] {
    let [before, after] = [0, 1];
    while (inA - before > aStart && inB - before > bStart && this.#a[inA - before - 1] === this.#b[inB - before - 1])
      before++;
    while (inA + after < aEnd && inB + after < bEnd && this.#a[inA + after] === this.#b[inB + after]) after++;
    let rarity = Number.POSITIVE_INFINITY;
    for (let at = inA - before; at < inA + after; at++)
      rarity = Math.min(rarity, this.#count[this.#a[at] as number] as number);
    this.#steps -= before + after;
    return [[inA - before, inA + after, inB - before, inB + after], rarity];
  }
}

/** Myers' diff, for a span with no rare line in common. False if it differs by more than the bound. */
function markByEditDistance(a: Marked, b: Marked, [aStart, aEnd, bStart, bEnd]: Span): boolean {
  const [from, to] = [[...a.lines.subarray(aStart, aEnd)], [...b.lines.subarray(bStart, bEnd)]];
  const parts = diffArrays(from, to, { maxEditLength: MAX_EDIT_LENGTH });
  let [inA, inB] = [aStart, bStart];
  for (const { added, removed, count } of parts ?? []) {
    if (removed) a.changed.fill(1, inA, inA + count);
    if (added) b.changed.fill(1, inB, inB + count);
    if (!added) inA += count;
    if (!removed) inB += count;
  }
  return parts !== undefined;
}
