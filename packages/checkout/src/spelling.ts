import { readdirSync } from "node:fs";
import { sep } from "node:path";
import { nameOf } from "@respool/model";
import { isAbsence, isDenial, lstatOrNull } from "./disk.ts";

/** What is left of a name, or a path, on a disk that ignores case and Unicode form. */
export function folded(name: string): string {
  return name.normalize("NFD").toLowerCase();
}

function otherSpelling(name: string): string | undefined {
  const upper = name.toUpperCase();
  return upper === name ? [folded(name), name.normalize("NFC")].find((spelling) => spelling !== name) : upper;
}

/** Finds paths that a disk answers to only because it ignores case or Unicode form. It lists each folder at most once. */
export class Spellings {
  readonly #root: string;
  readonly #listings = new Map<string, Set<string>>();

  constructor(root: string) {
    this.#root = root;
  }

  isMisspelt(path: string): boolean {
    const name = nameOf(path);
    const dir = this.#root + sep + path.slice(0, -name.length);
    const other = otherSpelling(name);
    try {
      // A disk that tells names apart nearly always says so here, and its folder need not be listed.
      if (other === undefined || !lstatOrNull(dir + other) || !lstatOrNull(dir + name)) return false;
      const names = this.#listings.get(dir) ?? new Set(readdirSync(dir));
      this.#listings.set(dir, names);
      return !names.has(name);
    } catch (error) {
      if (isAbsence(error) || isDenial(error)) return false;
      throw error;
    }
  }
}
