import { readdirSync } from "node:fs";
import { join } from "node:path";
import { nameOf, parentPath } from "@respool/model";
import { isAbsence, isDenial, lstatOrNull } from "./disk.ts";

/** What is left of a name, or a path, on a disk that ignores case and Unicode form. */
export function folded(name: string): string {
  return name.normalize("NFD").toLowerCase();
}

/** Finds paths that a disk answers to only because it ignores case or Unicode form. It lists each folder at most once. */
export class Spellings {
  readonly #root: string;
  readonly #listings = new Map<string, Set<string>>();

  constructor(root: string) {
    this.#root = root;
  }

  isMisspelt(path: string): boolean {
    const [dir, name] = [join(this.#root, parentPath(path)), nameOf(path)];
    const other = [name.toUpperCase(), folded(name), name.normalize("NFC")].find((spelling) => spelling !== name);
    try {
      // A disk that tells names apart nearly always says so here, and its folder need not be listed.
      if (other === undefined || !lstatOrNull(join(dir, other)) || !lstatOrNull(join(dir, name))) return false;
      const names = this.#listings.get(dir) ?? new Set(readdirSync(dir));
      this.#listings.set(dir, names);
      return !names.has(name);
    } catch (error) {
      if (isAbsence(error) || isDenial(error)) return false;
      throw error;
    }
  }
}
