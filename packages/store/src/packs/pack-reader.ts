import type { Hash } from "@respool/model";
import type { Encoded } from "../object-codec.ts";
import { type Copy, ObjectReader } from "../object-reader.ts";
import { type PackList, PackSet } from "./pack-set.ts";

/** Reads objects from any thread, without SQLite: those in the packs, and `loose` ones that the main thread passed on. */
export class PackReader extends ObjectReader {
  readonly packs: PackSet;
  readonly #loose: ReadonlyMap<Hash, Encoded>;

  constructor({ dir, names }: PackList, loose: ReadonlyMap<Hash, Encoded> = new Map()) {
    super();
    this.packs = new PackSet(dir, names);
    this.#loose = loose;
  }

  protected *copies(hash: Hash): Generator<Copy> {
    const loose = this.#loose.get(hash);
    if (loose) yield () => loose;
    yield* this.packs.copies(hash);
  }

  close(): void {
    this.packs.close();
  }
}
