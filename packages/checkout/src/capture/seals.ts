import { hash } from "node:crypto";
import type { Stats } from "node:fs";
import { sep } from "node:path";
import { type Child, childPath, EMPTY_TREE, type Hash, sameEntry, type Trees } from "@respool/model";
import { isLoss, type Store, type Work } from "@respool/store";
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

interface State {
  tree: Hash;
  byKey: Map<string, Seal>;
}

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
  #state: State | undefined;

  /** `checkout.tree` is read afresh each time. */
  constructor(store: Store, checkout: { id: string; dir: string; tree: Hash }) {
    this.#store = store;
    this.#checkout = checkout;
  }

  /** Whether `check` would first have to compare two trees. */
  get isBehind(): boolean {
    return this.#load().tree !== this.#checkout.tree;
  }

  /**
   * If the listing matches the folder's seal, the names that the seal leaves out. The checkout's tree then holds every
   * other file as it is on disk, and has no other name that the listing lacks.
   */
  check(folder: string, listing: Listing): ReadonlySet<string> | undefined {
    return exceptions(this.#for(this.#checkout.tree).get(keyOf(folder)), folder, listing);
  }

  /**
   * The files that the folder's seal vouches for now, whatever has been put beside them. Their hashes come from the
   * tree that it was made for, so nothing has to catch up.
   */
  *open(folder: string): Generator<[name: string, stats: Stats, hash: Hash]> {
    const { tree, byKey } = this.#load();
    const seal = byKey.get(keyOf(folder));
    if (seal === undefined) return;
    const children = childrenAt(this.#store.trees, tree, folder);
    const names = [...children.keys()].sort();
    const files = names.map((name) => fileStats(this.#checkout.dir + sep + childPath(folder, name)));
    const except = exceptions(seal, folder, { names, files });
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

  /** The same, or up to another tree, giving other work its turns. That work may use the seals meanwhile. */
  async catchUpGently(work: Work, tree?: Hash): Promise<void> {
    for (;;) {
      const state = this.#load();
      const [from, to] = [state.tree, tree ?? this.#checkout.tree];
      if (from === to) return;
      const stale: string[] = [];
      for (const key of this.#staleKeys(state, to)) {
        stale.push(key);
        await work.advance(0);
      }
      if (state === this.#state && state.tree === from) this.#move(state, to, stale);
    }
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

  #load(): State {
    if (this.#state) return this.#state;
    const [tree = EMPTY_TREE, ...seals] = textsIn(this.#store.folders.stats(this.#checkout.id, ROW));
    this.#state = { tree, byKey: new Map(seals.map((seal) => [seal.slice(0, KEY_LENGTH), seal.slice(KEY_LENGTH)])) };
    return this.#state;
  }

  /** The seals that hold for `tree`. */
  #for(tree: Hash): Map<string, Seal> {
    const state = this.#load();
    if (state.tree !== tree) this.#move(state, tree, [...this.#staleKeys(state, tree)]);
    return state.byKey;
  }

  #move(state: State, tree: Hash, stale: readonly string[]): void {
    if (state.byKey.size > 0) this.unsaved++;
    for (const key of stale) if (state.byKey.delete(key)) this.unsaved++;
    state.tree = tree;
  }

  /** The keys of the seals that may not hold for `tree`, some more than once. */
  *#staleKeys(state: State, tree: Hash): Generator<string> {
    if (state.byKey.size === 0) return;
    try {
      for (const path of differing(this.#store.trees, state.tree, tree)) yield keyOf(path);
    } catch (error) {
      // A tree that was never recorded may have been collected, and damage to an old one must stop no capture.
      if (!isLoss(error)) throw error;
      yield* state.byKey.keys();
    }
  }
}

/** A row that is damaged counts as empty, since it is only a cache. */
function textsIn(row = "[]"): string[] {
  try {
    const texts: unknown = JSON.parse(row);
    return Array.isArray(texts) && texts.every((text) => typeof text === "string") ? texts : [];
  } catch {
    return [];
  }
}

/** Each folder whose own names or files differ between two trees, and each path that changes its type. */
function* differing(trees: Trees, before: Hash, after: Hash, folder = ""): Generator<string> {
  if (before === after) return;
  const [from, to] = [shardsOf(trees, before), shardsOf(trees, after)];
  if (from && to) {
    for (let index = 0; index < Math.max(from.length, to.length); index++)
      yield* differing(trees, subtreeOf(from[index]), subtreeOf(to[index]), folder);
    return;
  }
  const [old, now] = [trees.children(before), trees.children(after)];
  let differs = false;
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    const [a = null, b = null] = [old.get(name), now.get(name)];
    const path = childPath(folder, name);
    if (a?.type === "tree" || b?.type === "tree") yield* differing(trees, subtreeOf(a), subtreeOf(b), path);
    else if (!sameEntry(a, b)) differs = true;
    if (a?.type === b?.type) continue;
    differs = true;
    // A folder that holds only what is left out has a seal, but no entry.
    yield path;
  }
  if (differs) yield folder;
}

/** `undefined` if the node holds names of its own. */
function shardsOf(trees: Trees, hash: Hash): readonly (Child | null)[] | undefined {
  const node = trees.node(hash);
  return "shards" in node ? node.shards : hash === EMPTY_TREE ? [] : undefined;
}

function subtreeOf(child: Child | null | undefined): Hash {
  return child?.type === "tree" ? child.hash : EMPTY_TREE;
}

/** None if that part of the tree is lost. */
function childrenAt(trees: Trees, tree: Hash, folder: string): ReadonlyMap<string, Child> {
  try {
    return trees.children(folder === "" ? tree : subtreeOf(trees.find(tree, folder)));
  } catch (error) {
    if (!isLoss(error)) throw error;
    return new Map();
  }
}

/** If the listing matches the seal, the names that the seal leaves out. */
function exceptions(seal: Seal | undefined, folder: string, listing: Listing): ReadonlySet<string> | undefined {
  if (seal === undefined) return undefined;
  const except = seal.length === DIGEST_LENGTH ? NO_NAMES : new Set(seal.slice(DIGEST_LENGTH + 1).split("/"));
  return seal.startsWith(digestOf(folder, listing, except)) ? except : undefined;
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
