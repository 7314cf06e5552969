import type { FileEntry } from "../files/entry.ts";
import { compareText, nameOf } from "../files/paths.ts";
import type { Hash, Objects } from "../objects.ts";

/** As in git: half the bytes in common make a rename, and three quarters settle it for a file of the same name. */
const SIMILAR = 0.5;
const SIMILAR_BY_NAME = 0.75;
/** Past this many comparisons in one merge, only files of the same name or content are matched. */
const MAX_COMPARISONS = 100_000;
const MAX_COMPARED_SIZE = 8 * 1024 * 1024;

export interface Named {
  path: string;
  file: FileEntry;
}

/** Finds which file another was renamed to or from. */
export class Similarity {
  readonly #objects: Objects;
  readonly #pieces = new Map<Hash, Map<string, number>>();
  #comparisons = 0;

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  closest({ path, file }: Named, candidates: readonly Named[]): Named | undefined {
    if (file.size === 0) return undefined;
    let best: { candidate: Named; rank: number } | undefined;
    for (const candidate of candidates.toSorted((a, b) => compareText(a.path, b.path))) {
      const sameName = nameOf(candidate.path) === nameOf(path);
      const score = this.#score(file, candidate.file, sameName);
      const rank = score + (candidate.file.hash === file.hash ? 2 : 0) + (sameName && score >= SIMILAR_BY_NAME ? 1 : 0);
      if (score >= SIMILAR && rank > (best?.rank ?? 0)) best = { candidate, rank };
    }
    return best?.candidate;
  }

  /** The share of the larger file's bytes that the other has too. */
  #score(a: FileEntry, b: FileEntry, sameName: boolean): number {
    if (a.hash === b.hash) return 1;
    const larger = Math.max(a.size, b.size);
    if (Math.min(a.size, b.size) < SIMILAR * larger || larger > MAX_COMPARED_SIZE) return 0;
    if (!sameName && ++this.#comparisons > MAX_COMPARISONS) return 0;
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
