import { type Change, type Entry, type FileEntry, sameEntry } from "../files/entry.ts";
import type { Trees } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { hasDeletion } from "./conflict.ts";
import { mergeEntries, termsOf } from "./merge-entries.ts";
import { mergeVersions } from "./merge-versions.ts";
import { Candidates, type Named, Similarity } from "./similarity.ts";
import { contentAt, mergeModes, withMode } from "./versions.ts";

/** A merge in progress, as rename detection sees it. */
export interface Merging {
  trees: Trees;
  /** The tree of each side. */
  sides: readonly Hash[];
  /** What the sides did since they parted, oldest first. */
  changes: readonly Change[];
  /** The paths that several sides changed. */
  contested: Iterable<string>;
  /** The sides that changed a contested path. */
  writers(path: string): readonly Hash[];
  /** A path's merged entry, before any rename is followed. */
  merged(path: string): Entry | null;
  /** A path as its editors have it, and as it was when they parted from the sides that wrote `target`. */
  kept(path: string, target: string): { entry: Entry | null; base: Entry | null };
}

/** The entries to set so that edits follow renames. Only a conflict can be a rename in disguise, so only those are examined. */
export function followRenames(merging: Merging): Map<string, Entry | null> {
  let renames: Renames | undefined;
  for (const path of merging.contested) {
    const content = contentAt(renames?.updates.has(path) ? null : merging.merged(path));
    if (content?.type !== "file" || !content.conflict) continue;
    renames ??= new Renames(merging);
    const base = content.conflict.bases.at(-1);
    if (base === null) renames.findSource(path, content);
    else if (base?.type === "file" && hasDeletion(content)) renames.findTarget(path, base);
  }
  return renames?.updates ?? new Map();
}

/** The files that the sides created and deleted in one merge, and the renames found among them. */
class Renames {
  readonly updates = new Map<string, Entry | null>();
  readonly #merging: Merging;
  readonly #similarity: Similarity;
  readonly #created = new Set<string>();
  /** The files that some side deleted, as they were at first. */
  readonly #vanished = new Map<string, FileEntry>();
  readonly #vanishedHashes: Set<Hash>;
  /** By the sides that deleted a file: the new files that those have. */
  readonly #targets = new Map<string, Candidates>();
  #sources: Candidates | undefined;

  constructor(merging: Merging) {
    this.#merging = merging;
    this.#similarity = new Similarity(merging.trees.objects);
    const originals = new Map<string, Entry | null>();
    for (const { path, before, after } of merging.changes) {
      if (!originals.has(path)) originals.set(path, before);
      const original = originals.get(path);
      if (contentAt(before) === null && after?.type === "file") this.#created.add(path);
      if (contentAt(after) === null && original?.type === "file") this.#vanished.set(path, original);
    }
    this.#vanishedHashes = new Set([...this.#vanished.values()].map(({ hash }) => hash));
  }

  /** A file was deleted on one side and edited on another: looks for it among the files that only the first has. */
  findTarget(path: string, base: FileEntry): void {
    const { trees, writers, merged } = this.#merging;
    const keepers = this.#having(path);
    const deleters = writers(path).filter((side) => !keepers.includes(side));
    const editors = keepers.filter((side) => !sameEntry(trees.entry(side, path), base));
    const own = [base.hash, this.#vanished.get(path)?.hash];
    const fits = ({ path: target, file: { hash } }: Named): boolean =>
      !this.updates.has(target) &&
      // An exact copy of another deleted file is that file, renamed.
      (own.includes(hash) || !this.#vanishedHashes.has(hash)) &&
      this.#having(target, editors).length === 0;
    const target = this.#similarity.closest({ path, file: base }, this.#createdBy(deleters), fits)?.path;
    const renamed = target === undefined ? null : contentAt(merged(target));
    if (target === undefined || renamed === null) return;
    // The conflict's own base may be that of a side which only deleted the file.
    const kept = this.#merging.kept(path, target);
    if (contentAt(kept.entry) === null || contentAt(kept.base) === null) return;
    this.updates.set(path, null).set(target, mergeEntries(trees.objects, kept.base, renamed, kept.entry));
  }

  /** A file was created on several sides: each may have renamed the same file to it. */
  findSource(path: string, content: FileEntry): void {
    const { trees } = this.#merging;
    const gone = (): Named[] =>
      [...this.#vanished].flatMap(([path, file]) => (this.#having(path).length === 0 ? [{ path, file }] : []));
    this.#sources ??= new Candidates(gone());
    const sources = this.#sources;
    const versions = content.conflict?.sides ?? [];
    const [source, ...others] = versions.map((file) =>
      file?.type === "file" ? this.#similarity.closest({ path, file }, sources) : undefined,
    );
    if (!source || source.file.conflict || others.some((other) => other !== source)) return;
    if (!termsOf(trees.objects, content)) return;
    const { mode } = this.#having(path).reduce(
      (all, side) => withMode(all, mergeModes(source.file, all, contentAt(trees.entry(side, path)))),
      source.file,
    );
    const renamed = mergeVersions(trees.objects, source.file, versions, mode);
    if (renamed) this.updates.set(path, renamed);
  }

  #having(path: string, sides = this.#merging.sides): Hash[] {
    return sides.filter((side) => contentAt(this.#merging.trees.entry(side, path)) !== null);
  }

  #createdBy(sides: Hash[]): Candidates {
    const fileAt = (path: string): Named[] => {
      const file = sides.map((side) => this.#merging.trees.entry(side, path)).find((entry) => entry?.type === "file");
      return file ? [{ path, file }] : [];
    };
    const created = this.#targets.get(sides.join()) ?? new Candidates([...this.#created].flatMap(fileAt));
    this.#targets.set(sides.join(), created);
    return created;
  }
}
