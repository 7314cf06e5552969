import { parentPath } from "@respool/model";
import type { Store } from "@respool/store";
import type { Verdict } from "./capture/rules.ts";

/**
 * Paths that a move did not touch because they are not captured; a later move passes over them too, so that it can
 * always be undone. A held path stays ignored although a move took its rule away.
 */
export class LeftAlone {
  readonly #store: Store;
  readonly #folder: string;
  readonly #paths: Map<string, boolean>;
  readonly #released = new Set<string>();
  /** Every folder with a held path in it, and perhaps some that had one. */
  #holding: Set<string> | undefined;

  constructor(store: Store, folder: string) {
    this.#store = store;
    this.#folder = folder;
    this.#paths = store.folders.leftAlone(folder);
  }

  has(path: string): boolean {
    return this.#paths.has(path);
  }

  held(): string[] {
    return [...this.#paths].filter(([, held]) => held).map(([path]) => path);
  }

  /** Whether a path directly in this folder is held. */
  holdsIn(folder: string): boolean {
    if (this.#paths.size === 0) return false;
    this.#holding ??= new Set(this.held().map(parentPath));
    return this.#holding.has(folder);
  }

  /** Whether a hold keeps this path out. The user's `!` rule ends it, and so does the return of a rule that ignores it. */
  holds(path: string, verdict: Verdict): boolean {
    if (this.#paths.size === 0 || !this.#paths.get(path)) return false;
    if (verdict === "captured") return true;
    this.#paths.set(path, false);
    this.#released.add(path);
    return false;
  }

  /** The path has gone from the disk. */
  release(path: string): void {
    if (this.#paths.delete(path)) this.#released.add(path);
  }

  /** Releases each path for which `isGone` holds. */
  releaseAll(isGone: (path: string) => boolean): void {
    for (const path of this.#paths.keys()) if (isGone(path)) this.release(path);
  }

  /** Call in a transaction. */
  add(path: string, held: boolean): void {
    const before = this.#paths.get(path);
    if (before === true || before === held) return;
    this.#store.folders.setLeftAlone(this.#folder, path, held);
    this.#paths.set(path, held);
    this.#holding = undefined;
    this.#store.database.onRollback(() =>
      before === undefined ? this.#paths.delete(path) : this.#paths.set(path, before),
    );
  }

  /** Writes what scans have released. Call in a transaction. */
  save(): void {
    if (this.#released.size === 0) return;
    for (const path of this.#released)
      this.#store.folders.setLeftAlone(this.#folder, path, this.#paths.get(path) ?? null);
    this.#store.database.afterCommit(() => this.#released.clear());
  }
}
