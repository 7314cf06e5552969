import { chmodSync, closeSync, mkdirSync, readdirSync, type Stats, symlinkSync, utimesSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Child, childPath, type Hash } from "@respool/model";
import type { Store, Work } from "@respool/store";
import { lstatOrNull, writeFailed } from "./disk.ts";
import { withoutGaps } from "./gaps.ts";
import { createFile } from "./move/stage.ts";
import { type Borrowed, type Lender, ScratchLinks } from "./scratch-links.ts";
import type { Skipped } from "./skipped.ts";

/** Files are dated this many milliseconds back, so that a write within the same tick of the clock still shows. */
const BACKDATE = 2000;

type Wanted = Child | Borrowed;

/** A folder in which commands are tried on trees. Nothing in it is ever captured, and no link in it is followed. */
export class Scratch {
  readonly dir: string;
  readonly #store: Store;
  readonly #links: ScratchLinks;
  /** By path: what was written there, and how it then looked on disk. */
  readonly #written = new Map<string, string>();

  /** `link` names ignored paths to borrow, besides the usual dependency folders. */
  constructor(store: Store, dir: string, lenders: readonly Lender[], link: readonly string[]) {
    this.dir = dir;
    this.#store = store;
    this.#links = new ScratchLinks(dir, store.trees, lenders, link);
  }

  /**
   * Makes the folder hold just `tree` and the borrowed links. Only what differs, or what a command changed, is written.
   * Gives the files that are left out, being withheld or purged.
   */
  async moveTo(work: Work, whole: Hash): Promise<Skipped[]> {
    try {
      const { tree, gaps } = await withoutGaps(this.#store, whole, work);
      await this.#fill(work, "", this.#childrenOf("", tree));
      return gaps;
    } catch (error) {
      throw writeFailed(this.dir, error);
    }
  }

  #childrenOf(path: string, tree: Hash): Map<string, Wanted> {
    return new Map<string, Wanted>([...this.#links.in(path), ...this.#store.trees.children(tree)]);
  }

  async #fill(work: Work, path: string, wanted: ReadonlyMap<string, Wanted>): Promise<void> {
    const dir = join(this.dir, path);
    const stats = lstatOrNull(dir);
    if (!stats?.isDirectory()) {
      if (stats) await removeTree(dir);
      mkdirSync(dir);
    } else if ((stats.mode & 0o700) !== 0o700) chmodSync(dir, 0o755);
    for (const name of readdirSync(dir)) if (!wanted.has(name)) await removeTree(join(dir, name));
    for (const [name, child] of wanted) await this.#place(work, childPath(path, name), child);
  }

  async #place(work: Work, path: string, wanted: Wanted): Promise<void> {
    await work.advance(0);
    if (wanted.type === "tree") return this.#fill(work, path, this.#childrenOf(path, wanted.hash));
    if (wanted.type === "links") return this.#fill(work, path, wanted.children);
    if (wanted.type === "folder") return this.#fill(work, path, new Map());

    const file = join(this.dir, path);
    const content = wanted.type === "file" ? `file ${wanted.hash} ${wanted.mode}` : `link ${wanted.target}`;
    const stats = lstatOrNull(file);
    if (this.#written.get(path) === stamp(content, stats)) return;
    if (stats) await removeTree(file);
    if (wanted.type === "symlink") symlinkSync(wanted.target, file);
    else {
      closeSync(await createFile({ root: this.dir, objects: this.#store.objects, work }, file, path, wanted));
      const time = new Date(Date.now() - BACKDATE);
      utimesSync(file, time, time);
    }
    this.#written.set(path, stamp(content, lstatOrNull(file)));
  }
}

function stamp(content: string, stats: Stats | null): string {
  return [content, stats?.ino, stats?.size, stats?.mode, stats?.mtimeMs, stats?.ctimeMs].join(" ");
}

/** Removes a path and all below it, read-only folders too. A link is removed, never followed. */
export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 2 });
  await remove().catch(() => {
    unlock(path);
    return remove();
  });
}

function unlock(path: string): void {
  if (!lstatOrNull(path)?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) unlock(join(path, name));
}
