import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { sep } from "node:path";
import { childPath, compareText, type Hash } from "@respool/model";
import type { Store } from "@respool/store";
import { isDenial, lstatOrNull } from "../disk.ts";

export type Cached = [size: number, mtime: number, ctime: number, inode: number, mode: number, hash: Hash];

/** The one row of stats that holds a checkout's seals. No folder has this path. */
const ROW = "/";
/** In base64 characters. Two folders with one key only cost a reading; the digest has 96 bits. */
const KEY_LENGTH = 6;
const DIGEST_LENGTH = 16;

export function cachedOf({ size, mtimeMs, ctimeMs, ino, mode }: Stats, hash: Hash): Cached {
  return [size, mtimeMs, ctimeMs, ino, mode, hash];
}

/**
 * Cached stats in about 25 bytes for each folder. A seal is a digest of the names, stats and hashes of a folder's files,
 * and the names that it leaves out. The tree gives the names and hashes back, and the disk the stats: if they make the
 * same digest, they are the ones that were cached. If anything differs, the folder's files are read again.
 */
export class Seals {
  readonly #store: Store;
  readonly #checkout: { id: string; dir: string; tree: Hash };
  #byKey: Map<string, string> | undefined;

  /** `checkout.tree` is read afresh each time. */
  constructor(store: Store, checkout: { id: string; dir: string; tree: Hash }) {
    this.#store = store;
    this.#checkout = checkout;
  }

  /** The stats that were sealed for the files directly in `folder`, if the disk still shows every one. */
  open(folder: string): Map<string, Cached> {
    const [digest, ...leftOut] = this.#all().get(keyOf(folder))?.split("/") ?? [];
    const [files, unsealed] = [new Map<string, Cached>(), new Set(leftOut)];
    if (digest === undefined) return files;
    try {
      for (const [name, hash] of this.#filesIn(folder)) {
        const stats = unsealed.has(name) ? null : lstatOrNull(this.#checkout.dir + sep + childPath(folder, name));
        if (stats) files.set(name, cachedOf(stats, hash));
      }
    } catch (error) {
      if (!isDenial(error)) throw error;
    }
    return digestOf([...files]) === digest ? files : new Map();
  }

  /** Seals those of `files` that the tree holds, and says whether that is all of them. */
  seal(folder: string, files: ReadonlyMap<string, Cached>): boolean {
    const [sealed, leftOut]: [[string, Cached][], string[]] = [[], []];
    for (const [name, hash] of this.#filesIn(folder)) {
      const cached = files.get(name);
      if (cached?.[5] === hash) sealed.push([name, cached]);
      else leftOut.push(name);
    }
    if (sealed.length === 0) this.#all().delete(keyOf(folder));
    else this.#all().set(keyOf(folder), [digestOf(sealed), ...leftOut].join("/"));
    return sealed.length === files.size;
  }

  /** Call in a transaction. */
  save(): void {
    const seals = [...this.#all()].map(([key, seal]) => key + seal);
    this.#store.folders.setStats(this.#checkout.id, ROW, JSON.stringify(seals));
  }

  forget(): void {
    this.#byKey = undefined;
  }

  #all(): Map<string, string> {
    this.#byKey ??= new Map(
      (JSON.parse(this.#store.folders.stats(this.#checkout.id, ROW) ?? "[]") as string[]).map((seal) => [
        seal.slice(0, KEY_LENGTH),
        seal.slice(KEY_LENGTH),
      ]),
    );
    return this.#byKey;
  }

  #filesIn(folder: string): [name: string, hash: Hash][] {
    const [{ trees }, { tree }] = [this.#store, this.#checkout];
    const found = folder === "" ? { type: "tree" as const, hash: tree } : trees.find(tree, folder);
    const files: [string, Hash][] = [];
    for (const [name, child] of found?.type === "tree" ? trees.children(found.hash) : [])
      if (child.type === "file") files.push([name, child.hash]);
    return files.sort(([a], [b]) => compareText(a, b));
  }
}

function keyOf(folder: string): string {
  return createHash("sha256").update(folder).digest("base64url").slice(0, KEY_LENGTH);
}

function digestOf(files: readonly [string, Cached][]): string {
  const numbers = new Float64Array(files.length * 5);
  let text = `${files.length}/`;
  for (const [index, [name, [size, mtime, ctime, inode, mode, hash]]] of files.entries()) {
    numbers.set([size, mtime, ctime, inode, mode], index * 5);
    text += `${name}/${hash}`;
  }
  return createHash("sha256").update(text).update(numbers).digest("base64url").slice(0, DIGEST_LENGTH);
}
