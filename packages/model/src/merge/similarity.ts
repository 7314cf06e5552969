import { absenceOf } from "../files/absent.ts";
import type { FileEntry } from "../files/entry.ts";
import { compareText, nameOf } from "../files/paths.ts";
import type { Hash, Objects } from "../objects.ts";

/** As in git: half the bytes in common make a rename, and three quarters settle it for a file of the same name. */
const SIMILAR = 0.5;
const SIMILAR_BY_NAME = 0.75;
/** Past this many comparisons in one merge, only a file of the same content, or the only one of the same name, is matched. */
const MAX_COMPARISONS = 100_000;
const MAX_COMPARED_SIZE = 8 * 1024 * 1024;

export interface Named {
  path: string;
  file: FileEntry;
}

/** Files in the order of their paths, to be found by `hash`, by `/name` or by `hash/name`. */
export class Candidates {
  readonly all: readonly Named[];
  readonly #byKey = new Map<string, Named[]>();

  constructor(files: readonly Named[]) {
    this.all = files.toSorted((a, b) => compareText(a.path, b.path));
    for (const named of this.all) {
      const [{ hash }, name] = [named.file, nameOf(named.path)];
      for (const key of [hash, `/${name}`, `${hash}/${name}`]) {
        if (!this.#byKey.get(key)?.push(named)) this.#byKey.set(key, [named]);
      }
    }
  }

  with(key: string): readonly Named[] {
    return this.#byKey.get(key) ?? [];
  }
}

/** Finds which file another was renamed to or from. */
export class Similarity {
  readonly #objects: Objects;
  readonly #pieces = new Map<Hash, Map<string, number>>();
  #comparisons = 0;

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  /** The same bytes come first, then the same name, and only then is every candidate that `fits` compared. */
  closest({ path, file }: Named, candidates: Candidates, fits = (_: Named): boolean => true): Named | undefined {
    if (file.size === 0) return undefined;
    const best = (among: readonly Named[], least: number): Named | undefined => {
      let found: { candidate: Named; score: number } | undefined;
      for (const candidate of among.filter(fits)) {
        const score = this.#score(file, candidate.file);
        if (score >= least && score > (found?.score ?? 0)) found = { candidate, score };
      }
      return found?.candidate;
    };
    const [identical, named] = [candidates.with(file.hash), candidates.with(`/${nameOf(path)}`)];
    const likely =
      candidates.with(`${file.hash}/${nameOf(path)}`).find(fits) ??
      identical.find(fits) ??
      (this.#affords(named) ? best(named, SIMILAR_BY_NAME) : undefined);
    return likely ?? (this.#affords(candidates.all) ? best(candidates.all, SIMILAR) : undefined);
  }

  /** One comparison is always allowed. */
  #affords({ length }: readonly Named[]): boolean {
    if (length > 1 && this.#comparisons + length > MAX_COMPARISONS) return false;
    this.#comparisons += length;
    return true;
  }

  /** The share of the larger file's bytes that the other has too. */
  #score(a: FileEntry, b: FileEntry): number {
    if (a.hash === b.hash) return 1;
    const larger = Math.max(a.size, b.size);
    if (Math.min(a.size, b.size) < SIMILAR * larger || larger > MAX_COMPARED_SIZE) return 0;
    if (absenceOf(this.#objects, a) || absenceOf(this.#objects, b)) return 0;
    const theirs = this.#piecesOf(b.hash);
    let common = 0;
    for (const [piece, bytes] of this.#piecesOf(a.hash)) common += Math.min(bytes, theirs.get(piece) ?? 0);
    return common / larger;
  }

  /** How many bytes each distinct line accounts for. Long lines are cut, so that binary files compare too. */
  #piecesOf(hash: Hash): Map<string, number> {
    let pieces = this.#pieces.get(hash);
    if (pieces) return pieces;
    pieces = new Map();
    for (const piece of this.#objects
      .get(hash)
      .toString("latin1")
      .match(/[^\n]{0,63}\n|[^\n]{1,64}/g) ?? []) {
      pieces.set(piece, (pieces.get(piece) ?? 0) + piece.length);
    }
    this.#pieces.set(hash, pieces);
    return pieces;
  }
}
