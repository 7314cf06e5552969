import { type Change, type Entry, sameEntry } from "../files/entry.ts";
import { compareText } from "../files/paths.ts";
import { effectOf, type FullEffect } from "./effect.ts";
import { Frontier } from "./graph.ts";
import type { History, Point } from "./history.ts";
import type { OpId } from "./op.ts";

/** An op that some sides have and others lack. Bit `n` of `seenBy` stands for side `n`. */
export interface Diverged {
  point: Point;
  seenBy: bigint;
}

export function bitOf(side: number): bigint {
  return 1n << BigInt(side);
}

/** The ops that only some of `heads` have, oldest first. The cost follows their number, not the length of history. */
export function divergedOps(history: History, heads: readonly OpId[]): Diverged[] {
  const all = bitOf(heads.length) - 1n;
  const frontier = new Frontier(history);
  for (const [side, head] of heads.entries()) frontier.add(head, bitOf(side));
  const ops: Diverged[] = [];
  while (!frontier.allHave(all)) {
    const [point, seenBy] = frontier.take() as [Point, bigint];
    if (seenBy !== all) ops.push({ point, seenBy });
    for (const parent of point.parents) frontier.add(parent, seenBy);
  }
  return ops.reverse();
}

/** The greatest ops that both groups of heads have. */
export function mergeBases(history: History, ours: readonly OpId[], theirs: readonly OpId[]): OpId[] {
  const [BOTH, BELOW_A_BASE] = [3n, 4n];
  const frontier = new Frontier(history);
  for (const head of ours) frontier.add(head, 1n);
  for (const head of theirs) frontier.add(head, 2n);
  const bases: OpId[] = [];
  while (!frontier.allHave(BELOW_A_BASE)) {
    const [point, bits] = frontier.take() as [Point, bigint];
    if (bits === BOTH) bases.push(point.id);
    for (const parent of point.parents) frontier.add(parent, bits === BOTH ? bits | BELOW_A_BASE : bits);
  }
  return bases.sort(compareText);
}

/** A valid message's effect is known without reading its body, which may be large. */
export function effectAt(history: History, { id, kind, problem }: Point): FullEffect {
  if (kind !== "message.appended" || problem !== null) return effectOf(id, history.reading(id));
  return { added: [{ message: id, position: id, by: id }], removed: [], changes: [] };
}

const latest = new WeakMap<History, WeakRef<Divergence>>();

/** What concurrent heads did to the files since they parted. It needs no file's content, and no merge algorithm. */
export class Divergence {
  readonly sides: Point[];
  readonly ops: Diverged[];
  /** Oldest first. */
  readonly changes: Change[] = [];
  readonly #history: History;
  /** For each path, the sets of sides that have seen a write to it. */
  readonly #writes = new Map<string, Set<bigint>>();

  /** A join is written and then folded, and both need the same walk, so the last one is kept. */
  static of(history: History, heads: readonly OpId[]): Divergence {
    const last = latest.get(history)?.deref();
    if (last && `${last.sides.map(({ id }) => id)}` === `${heads}`) return last;
    const divergence = new Divergence(history, heads);
    latest.set(history, new WeakRef(divergence));
    return divergence;
  }

  private constructor(history: History, heads: readonly OpId[]) {
    this.#history = history;
    this.sides = heads.map((head) => history.point(head));
    this.ops = divergedOps(history, heads);
    for (const { point, seenBy } of this.ops) {
      for (const change of effectAt(history, point).changes) {
        this.changes.push(change);
        this.#writes.set(change.path, (this.#writes.get(change.path) ?? new Set<bigint>()).add(seenBy));
      }
    }
  }

  /** The paths that some side changed. */
  paths(): string[] {
    return [...this.#writes.keys()].sort(compareText);
  }

  isChanged(path: string): boolean {
    return this.#writes.has(path);
  }

  /** The sides that have seen some write to `path`. */
  writersOf(path: string): Point[] {
    const writers = [...(this.#writes.get(path) ?? [])].reduce((all, seenBy) => all | seenBy, 0n);
    return this.sides.filter((_, side) => writers & bitOf(side));
  }

  /** The sides that have a say in `path`: those whose writes to it no other side has all seen. */
  sidesOf(path: string): Point[] {
    const writes = [...(this.#writes.get(path) ?? [])];
    const covers = (a: number, b: number): boolean =>
      writes.every((seenBy) => !(seenBy & bitOf(b)) || seenBy & bitOf(a));
    return this.sides.filter(
      (_, side) =>
        !this.sides.some((_, other) => other !== side && covers(other, side) && (other < side || !covers(side, other))),
    );
  }

  /** What `path` holds when the sides meet. `undefined` if it is contested: several changed it, and differ. */
  agreed(path: string): Entry | null | undefined {
    const [first = null, ...others] = this.sidesOf(path).map(({ tree }) => this.#history.trees.entry(tree, path));
    return others.every((other) => sameEntry(first, other)) ? first : undefined;
  }
}
