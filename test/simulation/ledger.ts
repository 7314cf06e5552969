import type { OpId } from "@respool/model";

/** Which op came after which, as plain sets of ancestors. It shares no code with the product's graph. */
export class Causality {
  readonly #ops = new Map<OpId, { bit: bigint; past: bigint }>();

  has(id: OpId): boolean {
    return this.#ops.has(id);
  }

  ids(): OpId[] {
    return [...this.#ops.keys()];
  }

  add(id: OpId, parents: readonly OpId[]): void {
    const bit = 1n << BigInt(this.#ops.size);
    this.#ops.set(id, { bit, past: parents.reduce((past, parent) => past | (this.#ops.get(parent)?.past ?? 0n), bit) });
  }

  /** Whether `earlier` is `id` or one of its ancestors. */
  saw(id: OpId, earlier: OpId): boolean {
    return ((this.#ops.get(id)?.past ?? 0n) & (this.#ops.get(earlier)?.bit ?? 0n)) !== 0n;
  }
}

/** Which ops meant to add, and to remove, each message or each line. */
export class Ledger {
  readonly #causality: Causality;
  readonly #items = new Map<string, { adds: OpId[]; removes: OpId[] }>();

  constructor(causality: Causality) {
    this.#causality = causality;
  }

  note(op: OpId, added: Iterable<string>, removed: Iterable<string>): void {
    for (const item of added) this.#of(item).adds.push(op);
    for (const item of removed) this.#of(item).removes.push(op);
  }

  /** The items that were added before `point`. */
  seenAt(point: OpId): string[] {
    return this.#select(point, (adds) => adds.length > 0);
  }

  /** The items with an addition that no remover had seen. */
  addedAt(point: OpId): string[] {
    return this.#select(point, (adds, removes) => this.#anyUnseen(adds, removes));
  }

  /** The items that were added, and whose every removal was seen and taken back. */
  undisputedAt(point: OpId): string[] {
    return this.#select(point, (adds, removes) => adds.length > 0 && !this.#anyUnseen(removes, adds));
  }

  #anyUnseen(ops: OpId[], by: OpId[]): boolean {
    return ops.some((op) => !by.some((later) => this.#causality.saw(later, op)));
  }

  #select(point: OpId, holds: (adds: OpId[], removes: OpId[]) => boolean): string[] {
    const before = (ops: OpId[]): OpId[] => ops.filter((op) => this.#causality.saw(point, op));
    return [...this.#items]
      .filter(([, { adds, removes }]) => holds(before(adds), before(removes)))
      .map(([item]) => item);
  }

  #of(item: string): { adds: OpId[]; removes: OpId[] } {
    const record = this.#items.get(item) ?? { adds: [], removes: [] };
    this.#items.set(item, record);
    return record;
  }
}

export function without<T>(items: readonly T[], others: readonly T[]): T[] {
  return items.filter((item) => !others.includes(item));
}
