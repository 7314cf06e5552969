import { hash as digest } from "node:crypto";
import type { Stats } from "node:fs";
import { type Hash, nameOf, parentPath } from "@respool/model";
import type { Store, Work } from "@respool/store";
import type { Seals } from "./seals.ts";

/** File times come from a coarse clock: a kernel tick, or two seconds where they have no fraction. */
const FINE_TICK = 20;
const COARSE_TICK = 2100;
/** In base64 characters, which is 66 bits. */
const STAMP_LENGTH = 11;
const FOLDERS_PER_COMMIT = 64;

const numbers = Buffer.alloc(5 * 8 + 32);

/** Whether a file was old enough at `time` that any later write must change its stat. */
export function isSettled({ ctimeMs, mtimeMs }: Stats, time: number): boolean {
  return Math.max(ctimeMs, mtimeMs) + (ctimeMs % 1000 === 0 ? COARSE_TICK : FINE_TICK) <= time;
}

/**
 * Remembers what each file held when it had a given stat, as a short digest of the two: its stamp. The tree has the
 * hashes, so they are not kept twice. It is only a cache: losing it costs a reading.
 */
export class StatCache {
  readonly #store: Store;
  readonly #checkout: string;
  readonly #seals: Seals;
  /** Stamps by folder, and then by name. A folder is loaded only when it is asked about. */
  readonly #loaded = new Map<string, Map<string, string>>();
  /** What has changed since the last save, in the same form. `null` is a stamp that was deleted. */
  readonly #unsaved = new Map<string, Map<string, string | null>>();
  /** Readings that the tree may not hold yet. */
  #uncaptured = new Map<string, Hash>();
  #changes = 0;

  constructor(store: Store, checkout: string, seals: Seals) {
    this.#store = store;
    this.#checkout = checkout;
    this.#seals = seals;
  }

  /** How many stamps and seals a crash would lose. */
  get unsaved(): number {
    return this.#changes + this.#seals.unsaved;
  }

  /** Whether the file is known to hold this content while it has this stat. */
  holds(path: string, stats: Stats, hash: Hash): boolean {
    const [folder, name] = [parentPath(path), nameOf(path)];
    const unsaved = this.#unsaved.get(folder)?.get(name);
    const stamp = unsaved === undefined ? this.#in(folder).get(name) : unsaved;
    return typeof stamp === "string" && stamp === stampOf(stats, hash);
  }

  /** What the file held when it was read, if that was since the last capture. */
  lastRead(path: string): Hash | undefined {
    return this.#uncaptured.get(path);
  }

  /** Keeps a reading that began at `readAt`, unless the file was so new that another write could leave the same stat. */
  set(path: string, stats: Stats, hash: Hash, readAt: number): boolean {
    if (!isSettled(stats, readAt)) return false;
    this.#change(path, stampOf(stats, hash));
    this.#uncaptured.set(path, hash);
    return true;
  }

  /** Keeps a settled reading in memory only, because a seal that is saved vouches for it too. */
  note(path: string, stats: Stats, hash: Hash): void {
    const stamps = this.#loaded.get(parentPath(path)) ?? new Map<string, string>();
    this.#loaded.set(parentPath(path), stamps.set(nameOf(path), stampOf(stats, hash)));
  }

  delete(path: string): void {
    this.#change(path, null);
  }

  /** The tree now holds every reading. */
  captured(): void {
    if (this.#uncaptured.size > 0) this.#uncaptured = new Map();
  }

  /** The same as `save`, giving other work its turns. */
  async saveGently(work: Work): Promise<void> {
    while (this.#unsaved.size > 0) {
      this.#saveSome();
      await work.advance(0);
    }
    this.save();
  }

  save(): void {
    while (this.#unsaved.size > 0) this.#saveSome();
    this.#changes = 0;
    this.#seals.save();
  }

  forget(): void {
    this.#seals.forget();
    this.#loaded.clear();
    this.#unsaved.clear();
    this.#uncaptured.clear();
    this.#changes = 0;
  }

  #change(path: string, stamp: string | null): void {
    const changes = this.#unsaved.get(parentPath(path)) ?? new Map<string, string | null>();
    this.#unsaved.set(parentPath(path), changes.set(nameOf(path), stamp));
    this.#changes++;
  }

  #saveSome(): void {
    const saved: string[] = [];
    this.#store.transaction(() => {
      for (const [folder, changes] of this.#unsaved) {
        const stamps = this.#loaded.get(folder) ?? this.#read(folder) ?? new Map<string, string>();
        for (const [name, stamp] of changes) {
          if (stamp === null) stamps.delete(name);
          else stamps.set(name, stamp);
        }
        const row = [...stamps].map(([name, stamp]) => stamp + name).join("/");
        this.#store.folders.setStats(this.#checkout, folder, row === "" ? null : row);
        if (saved.push(folder) === FOLDERS_PER_COMMIT) break;
      }
    }, false);
    for (const folder of saved) this.#unsaved.delete(folder);
  }

  #in(folder: string): Map<string, string> {
    let stamps = this.#loaded.get(folder);
    if (!stamps) {
      stamps =
        this.#read(folder) ??
        new Map([...this.#seals.open(folder)].map(([name, stats, hash]) => [name, stampOf(stats, hash)]));
      this.#loaded.set(folder, stamps);
    }
    return stamps;
  }

  #read(folder: string): Map<string, string> | undefined {
    const files = this.#store.folders.stats(this.#checkout, folder)?.split("/");
    return files && new Map(files.map((file) => [file.slice(STAMP_LENGTH), file.slice(0, STAMP_LENGTH)]));
  }
}

function stampOf({ size, mtimeMs, ctimeMs, ino, mode }: Stats, hash: Hash): string {
  let at = 0;
  for (const number of [size, mtimeMs, ctimeMs, ino, mode]) at = numbers.writeDoubleLE(number, at);
  numbers.write(hash, at, "hex");
  return digest("sha256", numbers, "base64url").slice(0, STAMP_LENGTH);
}
