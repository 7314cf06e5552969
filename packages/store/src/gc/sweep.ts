import { setTimeout as delay, setImmediate } from "node:timers/promises";
import type { Hash } from "@respool/model";
import type { Store } from "../store.ts";
import type { Work } from "../work.ts";
import type { Marking } from "./marking.ts";
import { paced } from "./paced.ts";
import type { Outgoing, Plan } from "./plan.ts";

const ROWS_AT_ONCE = 16;
const LOOKED_AT_ONCE = 2000;

/**
 * Removes the old copies of what was repacked, and what is not needed. Whoever finds a list of chunks present takes
 * its chunks to be there, so at no moment may a list outlast one: loose lists go first, then the packs in one commit.
 */
export class Sweep {
  /** The objects that are gone. */
  readonly dropped = new Set<Hash>();
  readonly #store: Store;
  readonly #work: Work;
  readonly #marking: Marking;
  readonly #plan: Plan;
  /** Needed, and not in the new packs. */
  readonly #unreadable: ReadonlySet<Hash>;
  readonly #going: Set<Outgoing>;
  /** Found to be needed since the plan was made, and not yet looked for in the packs that are going. */
  readonly #revived: Hash[];

  constructor(store: Store, work: Work, marking: Marking, plan: Plan, unreadable: ReadonlySet<Hash>) {
    this.#store = store;
    this.#work = work;
    this.#marking = marking;
    this.#plan = plan;
    this.#unreadable = unreadable;
    this.#going = new Set(plan.outgoing);
    this.#revived = [...unreadable];
    marking.reach.onFound = (hash) => this.#revived.push(hash);
  }

  async run(): Promise<void> {
    this.#work.begin("Removing old copies");
    await paced(this.#work, this.#marking.catchUp());
    for (const pack of this.#plan.postponed) await paced(this.#work, this.#keepChunks(pack));
    await this.#removeLoose(true);
    await this.#removePacks();
    await this.#removeLoose(false);
  }

  async #removeLoose(lists: boolean): Promise<void> {
    const { objects, database } = this.#store;
    const { loose, repacked } = this.#plan;
    const rows = loose.entries();
    const mayGo = (hash: Hash): boolean => {
      if (!repacked.has(hash)) return !this.#marking.keeps(hash);
      // A list is copied unchecked, so in a damaged store this row may have been mended since.
      return !this.#unreadable.has(hash) && !(lists && this.#marking.problems.length > 0);
    };
    for (let isDone = false; !isDone; await setImmediate()) {
      const batch: Hash[] = [];
      await this.#whenSettled(() => {
        for (let looked = 0; !isDone && batch.length < ROWS_AT_ONCE && looked < LOOKED_AT_ONCE; looked++) {
          const { done, value } = rows.next();
          if (done) isDone = true;
          else if (value[1] === lists && mayGo(value[0])) batch.push(value[0]);
        }
        if (batch.length > 0) database.transaction(() => objects.removeLoose(batch), false);
      });
      for (const hash of batch) if (!repacked.has(hash)) this.dropped.add(hash);
      await this.#work.advance(batch.length);
    }
  }

  async #removePacks(): Promise<void> {
    const { packs } = this.#store.objects;
    await this.#whenSettled(() => {
      if (this.#going.size > 0) this.#store.transaction(() => packs.retire([...this.#going].map(({ name }) => name)));
    });
    const gone = [...this.#going];
    this.#going.clear();
    await packs.removeLeftovers();
    await paced(this.#work, this.#count(gone));
  }

  /** Runs `remove` at a moment when all that is needed is known, and no other thread is using the packs. */
  async #whenSettled(remove: () => void): Promise<void> {
    for (;;) {
      await paced(this.#work, this.#settle());
      this.#work.throwIfCancelled();
      if (!this.#store.objects.packs.isLent) break;
      await delay(20);
    }
    for (const _ of this.#settle());
    remove();
  }

  /** A pack stays if it holds something that is needed after all. Its lists then need their chunks. */
  *#settle(): Generator<void> {
    const { packs } = this.#store.objects;
    const { problems } = this.#marking;
    do {
      for (let hash = this.#revived.pop(); hash !== undefined; hash = this.#revived.pop()) {
        for (const pack of this.#going) {
          if (!packs.file(pack.name)?.find(hash)) continue;
          this.#going.delete(pack);
          yield* this.#keepChunks(pack);
        }
        yield;
      }
      yield* this.#marking.used();
    } while (this.#revived.length > 0);
    if (problems.length > 0) for (const pack of this.#going) if (pack.unneeded.length > 0) this.#going.delete(pack);
  }

  *#keepChunks({ unneeded }: Outgoing): Generator<void> {
    for (const [hash, isList] of unneeded) yield* isList ? this.#marking.reach.guess(hash) : [undefined];
  }

  *#count(gone: readonly Outgoing[]): Generator<void> {
    for (const { unneeded } of gone) for (const [hash] of unneeded) yield void this.dropped.add(hash);
  }
}
