import type { Stats } from "node:fs";
import type { Store } from "@respool/store";
import { identityOf, isSameFolder, lastingRoot, replaced, requireRoot } from "./root.ts";

/** The folders on disk that have been taken for one checkout's, and the one that stood there at the last look. */
export class KnownRoots {
  readonly #store: Store;
  readonly #id: string;
  readonly #dir: string;
  readonly #identities: Set<string>;
  #seen: Stats | undefined;

  constructor(store: Store, id: string, dir: string) {
    this.#store = store;
    this.#id = id;
    this.#dir = dir;
    this.#identities = new Set(store.folders.roots(id));
  }

  /** Notes which folder stands there now, and whether it did at the last look too. */
  look(): { root: Stats; isSame: boolean } {
    const found = requireRoot(this.#dir);
    const isSame = isSameFolder(found, this.#seen);
    this.#seen = isSame ? found : lastingRoot(this.#dir);
    return { root: this.#seen, isSame };
  }

  /** Throws unless the folder of the last look is still there. */
  requireSeen(): void {
    if (!isSameFolder(requireRoot(this.#dir), this.#seen))
      throw replaced(this.#dir, "for it was replaced a moment ago");
  }

  /** Whether what stands there has been taken for this folder before, or nothing has been. */
  isFamiliar(root = requireRoot(this.#dir)): boolean {
    return this.#identities.size === 0 || this.#identities.has(identityOf(root));
  }

  isSeenFamiliar(): boolean {
    return this.isFamiliar(this.#seen);
  }

  /** Takes what stands there for this folder, whatever it holds. Call in a transaction. */
  accept(root = requireRoot(this.#dir)): void {
    const identity = identityOf(root);
    if (this.#identities.has(identity)) return;
    this.#store.folders.addRoot(this.#id, identity);
    this.#identities.add(identity);
    this.#store.database.onRollback(() => this.#identities.delete(identity));
  }

  acceptSeen(): void {
    if (this.#seen) this.accept(this.#seen);
  }
}
