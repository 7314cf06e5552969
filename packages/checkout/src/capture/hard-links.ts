import type { Stats } from "node:fs";
import { isWithin } from "@respool/model";

interface Linked {
  links: number;
  paths: Set<string>;
}

/** The names that each hard-linked file has in a checkout. A write is reported only under the name that it used. */
export class HardLinks {
  readonly #byInode = new Map<string, Linked>();
  readonly #byPath = new Map<string, Linked>();

  get isEmpty(): boolean {
    return this.#byPath.size === 0;
  }

  /** Notes one name of a file. False if the file has gained a link, whose name only a scan can find. */
  note(path: string, { dev, ino, nlink }: Stats): boolean {
    this.#byPath.delete(path);
    if (nlink === 1) return true;
    const file = this.#byInode.get(`${dev} ${ino}`) ?? { links: nlink, paths: new Set() };
    const isKnown = file.links === nlink && file.paths.has(path);
    file.links = nlink;
    file.paths.add(path);
    this.#byInode.set(`${dev} ${ino}`, file);
    this.#byPath.set(path, file);
    return isKnown;
  }

  /** Every name of what was last seen at or below `path`, which may have been written to before it went. */
  *namesOf(path: string, isFolder: boolean): Generator<string> {
    if (!isFolder) yield* this.#byPath.get(path)?.paths ?? [];
    else for (const [name, { paths }] of this.#byPath) if (isWithin(name, path)) yield* paths;
  }

  clear(): void {
    this.#byInode.clear();
    this.#byPath.clear();
  }
}
