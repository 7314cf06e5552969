import { compareText } from "../files/paths.ts";
import type { History, Point } from "./history.ts";
import type { OpId } from "./op.ts";

/** Causal order: an op sorts after its ancestors. The id settles the rest, the same on every replica. */
export function comparePoints(a: Point, b: Point): number {
  return a.generation - b.generation || compareText(a.id, b.id);
}

export function idsOf(points: readonly Point[]): OpId[] {
  return points.map(({ id }) => id);
}

/** The edge of a walk from heads towards the root. Each op carries bits, which add up as paths meet. */
export class Frontier {
  readonly #history: History;
  readonly #bits = new Map<OpId, bigint>();
  readonly #queue: Point[] = [];

  constructor(history: History) {
    this.#history = history;
  }

  add(id: OpId, bits: bigint): void {
    const known = this.#bits.get(id);
    this.#bits.set(id, (known ?? 0n) | bits);
    if (known !== undefined) return;
    const point = this.#history.point(id);
    this.#queue.splice(this.#queue.findLastIndex((other) => comparePoints(other, point) < 0) + 1, 0, point);
  }

  peek(): Point | undefined {
    return this.#queue.at(-1);
  }

  /** Takes the greatest op. All its descendants in the walk came earlier, so its bits are complete. */
  take(): [Point, bigint] | undefined {
    const point = this.#queue.pop();
    if (!point) return undefined;
    const bits = this.#bits.get(point.id) ?? 0n;
    this.#bits.delete(point.id);
    return [point, bits];
  }

  /** The ops still to be taken, least first. */
  entries(): [OpId, bigint][] {
    return this.#queue.map(({ id }) => [id, this.#bits.get(id) ?? 0n]);
  }

  allHave(bits: bigint): boolean {
    for (const held of this.#bits.values()) if ((held & bits) !== bits) return false;
    return true;
  }
}

/** Whether `ancestor` is `id` or lies in its past. */
export function isAncestor(history: History, ancestor: OpId, id: OpId): boolean {
  const { generation } = history.point(ancestor);
  const frontier = new Frontier(history);
  frontier.add(id, 1n);
  for (let next = frontier.take(); next && next[0].generation >= generation; next = frontier.take()) {
    if (next[0].id === ancestor) return true;
    for (const parent of next[0].parents) frontier.add(parent, 1n);
  }
  return false;
}

/** A branch's heads once `point` has arrived on it. An invalid op is never a head, so it changes nothing. */
export function headsAfter(history: History, heads: readonly OpId[], point: Point): OpId[] {
  if (point.problem !== null) return [...heads];
  // A valid parent on this branch retired its own ancestors when it arrived.
  const plain = point.parents.map((id) => history.point(id)).every((p) => p.branch === point.branch && !p.problem);
  const retired = (head: OpId): boolean =>
    plain ? point.parents.includes(head) : point.parents.some((parent) => isAncestor(history, head, parent));
  return [...heads.filter((head) => !retired(head)), point.id].sort(compareText);
}
