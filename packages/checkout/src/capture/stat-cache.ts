import type { Stats } from "node:fs";
import { type FileEntry, type Hash, nameOf, parentPath } from "@respool/model";
import type { Store } from "@respool/store";
import { modeOf } from "./read-entry.ts";
import { type Cached, cachedOf, type Seals } from "./seals.ts";

/** File times come from a coarse clock: a kernel tick, or two seconds where they have no fraction. */
const FINE_TICK = 20;
const COARSE_TICK = 2100;

/** Whether a file was old enough at `time` that any later write must change its stat. */
export function isSettled({ ctimeMs, mtimeMs }: Stats, time: number): boolean {
  return Math.max(ctimeMs, mtimeMs) + (ctimeMs % 1000 === 0 ? COARSE_TICK : FINE_TICK) <= time;
}

/** Remembers what each file held when it had a given stat. It is only a cache: losing it costs a reading. */
export class StatCache {
  readonly #store: Store;
  readonly #folder: string;
  readonly #byFolder = new Map<string, Map<string, Cached>>();
  readonly #unsaved = new Set<string>();
  readonly #seals: Seals | undefined;

  /** With `seals`, stats are saved in that form: far smaller, but one changed file costs a reading of those beside it. */
  constructor(store: Store, folder: string, seals?: Seals) {
    this.#seals = seals;
    this.#store = store;
    this.#folder = folder;
  }

  get unsaved(): number {
    return this.#unsaved.size;
  }

  get(path: string, stats: Stats): FileEntry | undefined {
    const cached = this.#in(parentPath(path)).get(nameOf(path));
    if (!cached) return undefined;
    const [size, mtime, ctime, inode, mode, hash] = cached;
    const same = size === stats.size && mtime === stats.mtimeMs && ctime === stats.ctimeMs && inode === stats.ino;
    return same && mode === stats.mode ? { type: "file", hash, size, mode: modeOf(stats) } : undefined;
  }

  /** Keeps a reading that began at `readAt`, unless the file was so new that another write could leave the same stat. */
  set(path: string, stats: Stats, hash: Hash, readAt: number): void {
    if (!isSettled(stats, readAt)) {
      this.delete(path);
      return;
    }
    this.#in(parentPath(path)).set(nameOf(path), cachedOf(stats, hash));
    this.#unsaved.add(parentPath(path));
  }

  delete(path: string): void {
    // A seal has to name the files that it leaves out.
    if (this.#in(parentPath(path)).delete(nameOf(path)) || this.#seals) this.#unsaved.add(parentPath(path));
  }

  /** Commits with the staged objects, so a saved stat never names content that the store lacks. */
  save(): void {
    if (this.#unsaved.size === 0) return;
    const seals = this.#seals;
    if (seals) {
      // A reading that the tree does not hold yet is sealed by a later save.
      const sealed = [...this.#unsaved].filter((path) => seals.seal(path, this.#in(path)));
      this.#store.transaction(() => seals.save(), false);
      for (const path of sealed) this.#unsaved.delete(path);
      return;
    }
    this.#store.transaction(() => {
      for (const path of this.#unsaved) {
        const files = this.#in(path);
        this.#store.folders.setStats(this.#folder, path, files.size > 0 ? JSON.stringify([...files]) : null);
      }
    }, false);
    this.#unsaved.clear();
  }

  forget(): void {
    this.#seals?.forget();
    this.#byFolder.clear();
    this.#unsaved.clear();
  }

  #in(path: string): Map<string, Cached> {
    let files = this.#byFolder.get(path);
    if (!files) {
      files =
        this.#seals?.open(path) ??
        new Map(JSON.parse(this.#store.folders.stats(this.#folder, path) ?? "[]") as [string, Cached][]);
      this.#byFolder.set(path, files);
    }
    return files;
  }
}
