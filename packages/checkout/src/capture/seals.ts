import { hash } from "node:crypto";
import type { Stats } from "node:fs";
import { sep } from "node:path";
import { childPath, diffTrees, EMPTY_TREE, type Hash, MissingObject, parentPath, type Trees } from "@respool/model";
import type { Store } from "@respool/store";
import { fileStats, type Listing } from "./listing.ts";

/** The one row of stats that holds a checkout's seals. No folder has this path. */
const ROW = "/";
/** In base64 characters. Two folders with one key only cost a closer look; the digest has 96 bits. */
const KEY_LENGTH = 6;
const DIGEST_LENGTH = 16;
const NO_NAMES: ReadonlySet<string> = new Set();
const NO_FILE = { size: 0, mtimeMs: 0, ctimeMs: 0, ino: 0, mode: 0 };
const SPARE = space(64 * 1024);

/** A digest, and after it each name that it leaves out, with `/` between. */
export type Seal = string;

/** Seals a listing. `isHeld` says whether the tree holds what a file held at this stat, which must have been settled. */
export function sealOf(folder: string, listing: Listing, isHeld: (name: string) => boolean): Seal {
  const except = listing.names.filter((name, index) => listing.files[index] && !isHeld(name));
  return sealExcept(folder, listing, except);
}

/** Seals each folder of a tree that is known to be on disk. `stats` are settled ones, by path; other files are left out. */
export function* sealTree(
  trees: Trees,
  tree: Hash,
  stats: ReadonlyMap<string, Stats>,
  folder = "",
): Generator<[folder: string, seal: Seal]> {
  const children = trees.children(tree);
  const names = [...children.keys()].sort();
  const files = names.map((name) => stats.get(childPath(folder, name)));
  const except = names.filter((name, index) => !files[index] && children.get(name)?.type === "file");
  yield [folder, sealExcept(folder, { names, files }, except)];
  for (const [name, child] of children)
    if (child.type === "tree") yield* sealTree(trees, child.hash, stats, childPath(folder, name));
}

/**
 * One digest for each folder, of its names and its files' stats as they were when the tree was known to hold those
 * files. A folder that gives the same digest again is unchanged, and neither the tree nor the rules need be asked.
 * All seals speak of one tree. When the checkout's is another, those of the folders that differ are dropped.
 */
export class Seals {
  /** How many were made or dropped since the last save. */
  unsaved = 0;
  readonly #store: Store;
  readonly #checkout: { id: string; dir: string; tree: Hash };
  #state: { tree: Hash; byKey: Map<string, Seal> } | undefined;

  /** `checkout.tree` is read afresh each time. */
  constructor(store: Store, checkout: { id: string; dir: string; tree: Hash }) {
    this.#store = store;
    this.#checkout = checkout;
  }

  /**
   * If the listing matches the folder's seal, the names that the seal leaves out. The checkout's tree then holds every
   * other file as it is on disk, and has no other name that the listing lacks.
   */
  check(folder: string, listing: Listing): ReadonlySet<string> | undefined {
    const seal = this.#for(this.#checkout.tree).get(keyOf(folder));
    if (seal === undefined) return undefined;
    const except = seal.length === DIGEST_LENGTH ? NO_NAMES : new Set(seal.slice(DIGEST_LENGTH + 1).split("/"));
    return seal.startsWith(digestOf(folder, listing, except)) ? except : undefined;
  }

  /** The files that the folder's seal vouches for now, whatever has been put beside them. */
  *open(folder: string): Generator<[name: string, stats: Stats, hash: Hash]> {
    const [{ trees }, { tree, dir }] = [this.#store, this.#checkout];
    if (!this.#for(tree).has(keyOf(folder))) return;
    const found = folder === "" ? { type: "tree" as const, hash: tree } : trees.find(tree, folder);
    if (found?.type !== "tree") return;
    const children = trees.children(found.hash);
    const names = [...children.keys()].sort();
    const files = names.map((name) => fileStats(dir + sep + childPath(folder, name)));
    const except = this.check(folder, { names, files });
    for (const [index, name] of except ? names.entries() : []) {
      const [child, stats] = [children.get(name), files[index]];
      if (child?.type === "file" && stats && !except?.has(name)) yield [name, stats, child.hash];
    }
  }

  /** Keeps seals, by folder, that were made for `tree`. */
  add(tree: Hash, seals: Iterable<[folder: string, seal: Seal]>): void {
    const byKey = this.#for(tree);
    for (const [folder, seal] of seals) {
      const key = keyOf(folder);
      if (byKey.get(key) !== seal) this.unsaved++;
      byKey.set(key, seal);
    }
  }

  drop(folder: string): void {
    if (this.#load().byKey.delete(keyOf(folder))) this.unsaved++;
  }

  /** Brings the seals up to the checkout's tree, which `gc` will keep, so that the next start need not. */
  catchUp(): void {
    if (this.#state) this.#for(this.#checkout.tree);
  }

  save(): void {
    if (this.unsaved === 0) return;
    const { tree, byKey } = this.#load();
    const data = JSON.stringify([tree, ...[...byKey].map(([key, seal]) => key + seal)]);
    this.#store.transaction(() => this.#store.folders.setStats(this.#checkout.id, ROW, data), false);
    this.unsaved = 0;
  }

  forget(): void {
    this.#state = undefined;
    this.unsaved = 0;
  }

  #load(): { tree: Hash; byKey: Map<string, Seal> } {
    if (this.#state) return this.#state;
    const [tree = EMPTY_TREE, ...seals] = JSON.parse(
      this.#store.folders.stats(this.#checkout.id, ROW) ?? "[]",
    ) as string[];
    this.#state = { tree, byKey: new Map(seals.map((seal) => [seal.slice(0, KEY_LENGTH), seal.slice(KEY_LENGTH)])) };
    return this.#state;
  }

  /** The seals that hold for `tree`. */
  #for(tree: Hash): Map<string, Seal> {
    const state = this.#load();
    if (state.tree !== tree && state.byKey.size > 0) {
      try {
        for (const folder of this.#differing(state.tree, tree)) this.drop(folder);
      } catch (error) {
        // A tree that was never recorded may have been collected.
        if (!(error instanceof MissingObject)) throw error;
        state.byKey.clear();
      }
      this.unsaved++;
    }
    state.tree = tree;
    return state.byKey;
  }

  /** The paths that differ between two trees, and the folders whose own names or files do. */
  #differing(before: Hash, after: Hash): string[] {
    const { trees } = this.#store;
    const isInBoth = (folder: string): boolean =>
      folder === "" || (trees.find(before, folder)?.type === "tree" && trees.find(after, folder)?.type === "tree");
    const paths = diffTrees(trees, before, after).map(({ path }) => path);
    const folders = new Set(paths.map(parentPath));
    for (const folder of folders) if (!isInBoth(folder)) folders.add(parentPath(folder));
    return [...paths, ...folders];
  }
}

function sealExcept(folder: string, listing: Listing, except: readonly string[]): Seal {
  return [digestOf(folder, listing, new Set(except)), ...except].join("/");
}

function keyOf(folder: string): string {
  return hash("sha256", folder, "base64url").slice(0, KEY_LENGTH);
}

function digestOf(folder: string, { names, files }: Listing, except: ReadonlySet<string>): string {
  const sealed = except.size > 0 ? names.filter((name) => !except.has(name)) : names;
  const text = `${sealed.length}/${folder}\0${sealed.join("/")}`;
  const room = sealed.length * 5 * 8 + text.length * 3;
  const { bytes, numbers } = room <= SPARE.bytes.length ? SPARE : space(room);
  let at = 0;
  for (let index = 0; index < names.length; index++) {
    if (except.size > 0 && except.has(names[index] as string)) continue;
    const stats = files[index] ?? NO_FILE;
    numbers[at++] = stats.size;
    numbers[at++] = stats.mtimeMs;
    numbers[at++] = stats.ctimeMs;
    numbers[at++] = stats.ino;
    numbers[at++] = stats.mode;
  }
  const end = at * 8 + bytes.write(text, at * 8);
  return hash("sha256", bytes.subarray(0, end), "base64url").slice(0, DIGEST_LENGTH);
}

function space(size: number): { bytes: Buffer; numbers: Float64Array } {
  const numbers = new Float64Array(Math.ceil(size / 8));
  return { bytes: Buffer.from(numbers.buffer), numbers };
}
