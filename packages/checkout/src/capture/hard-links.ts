import type { Stats } from "node:fs";

/** The names that each hard-linked file has in a checkout. A write is reported only under the name that it used. */
export class HardLinks {
  readonly #files = new Map<string, { links: number; paths: Set<string> }>();

  /** Notes one name of a file. Gives all of them, or `undefined` if it has gained a link and only a scan can find them. */
  note(path: string, { dev, ino, nlink }: Stats): Iterable<string> | undefined {
    if (nlink === 1) return [];
    const key = `${dev} ${ino}`;
    const known = this.#files.get(key);
    const isComplete = known?.links === nlink && known.paths.has(path);
    const paths = (known?.paths ?? new Set<string>()).add(path);
    this.#files.set(key, { links: nlink, paths });
    return isComplete ? paths : undefined;
  }

  clear(): void {
    this.#files.clear();
  }
}
