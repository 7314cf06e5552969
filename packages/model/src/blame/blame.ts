import { comparePoints } from "../log/graph.ts";
import type { History, Point } from "../log/history.ts";
import type { OpId } from "../log/op.ts";
import { replayedBy, sourcesOf } from "./sources.ts";
import { counterpart, type Located, sameBytes, type Traced, traceBack } from "./trace.ts";

/** Lines that an op's file has, and that it or an earlier op wrote. */
interface Suspect {
  point: Point;
  file: Located;
  lines: Traced[];
}

/**
 * Finds the op that first wrote each line of a file. Each op hands on the lines that one of its parents or sources has
 * too, and keeps the rest. The walk ends with the last line, so it goes only as far back as the oldest.
 */
export class Blame {
  /** By line, once `step` has given false. Null for a line that `head` lacks. */
  readonly writers: (OpId | null)[];
  readonly #history: History;
  /** Least first. Taking the greatest lets the lines that reach an op by several ways go on together. */
  readonly #suspects: Suspect[] = [];
  readonly #replayed = new Map<OpId, OpId>();

  /** `file`, of `count` lines, is in the tree of `head` or in one that is not recorded yet. */
  constructor(history: History, head: Point, file: Located, count: number) {
    this.#history = history;
    this.writers = new Array<OpId | null>(count).fill(null);
    const lines = Array.from({ length: count }, (_, index): Traced => [index, index]);
    this.#handOn(file, lines, [head.id], [head.id]);
  }

  /** Examines one op. False once every line is placed. */
  step(): boolean {
    const suspect = this.#suspects.pop();
    if (!suspect) return false;
    const { point, file, lines } = suspect;
    const { returnsTo, brings } = sourcesOf(this.#history, point);
    for (const [op, original] of replayedBy(this.#history, point)) this.#replayed.set(op, original);
    // It is not among the op's ancestors, so a forged one could lead in a circle if it were followed twice.
    const original = this.#replayed.get(point.id) ?? [];
    this.#replayed.delete(point.id);
    const sources = [...point.parents, ...returnsTo, ...brings].concat(original);
    const left = this.#handOn(file, lines, [...returnsTo, ...point.parents], sources);
    for (const [blamed] of left) this.writers[blamed] = point.id;
    return true;
  }

  /** Gives all lines to the first of `whole` that has the same bytes, or else each to the first of `sources` that has it. */
  #handOn(file: Located, lines: Traced[], whole: readonly OpId[], sources: readonly OpId[]): Traced[] {
    const history = this.#history;
    const found = new Map<OpId, Located | undefined>();
    const fileAt = (id: OpId): Located | undefined => {
      const point = found.has(id) ? undefined : history.findPoint(id);
      if (point) found.set(id, counterpart(history.trees, file, point.tree));
      return found.get(id);
    };
    for (const id of whole) {
      const same = fileAt(id);
      if (!same || !sameBytes(same.version, file.version)) continue;
      this.#suspect(id, same, lines);
      return [];
    }
    let left = lines;
    for (const id of sources) {
      const earlier = left.length > 0 ? fileAt(id) : undefined;
      if (!earlier) continue;
      const traced = traceBack(history.trees, file.version, earlier.version, left);
      this.#suspect(id, earlier, traced.passed);
      left = traced.left;
    }
    return left;
  }

  #suspect(id: OpId, file: Located, lines: Traced[]): void {
    if (lines.length === 0) return;
    const suspects = this.#suspects;
    const known = suspects.find((other) => other.point.id === id && other.file.path === file.path);
    if (known) {
      known.lines = known.lines.concat(lines);
      return;
    }
    const point = this.#history.point(id);
    suspects.splice(suspects.findLastIndex((other) => comparePoints(other.point, point) < 0) + 1, 0, {
      point,
      file,
      lines,
    });
  }
}
