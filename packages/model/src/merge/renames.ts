import { type Change, conflictOf, type Entry } from "../files/entry.ts";
import type { Trees } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { contentAt, termsOf, withoutConflict } from "./conflict.ts";
import { resolveTerms } from "./merge-entries.ts";
import { type Named, Similarity } from "./similarity.ts";
import { flatten } from "./terms.ts";

/** A merge in progress, as rename detection sees it. */
export interface Merging {
  trees: Trees;
  /** The tree of each side. */
  sides: readonly Hash[];
  /** What the sides did since they parted, oldest first. */
  changes: readonly Change[];
  /** The paths that several sides changed. */
  contested: Iterable<string>;
  /** A path's merged entry, before any rename is followed. */
  merged(path: string): Entry | null;
}

/** The entries to set so that edits follow renames. Only a conflict can be a rename in disguise, so only those are examined. */
export function followRenames(merging: Merging): Map<string, Entry | null> {
  const { trees, sides, merged } = merging;
  const updates = new Map<string, Entry | null>();
  const has = (side: Hash, path: string): boolean => contentAt(trees.entry(side, path)) !== null;
  const similarity = new Similarity(trees.objects);
  const current = (path: string): Entry | null => (updates.has(path) ? (updates.get(path) ?? null) : merged(path));
  let moves: ReturnType<typeof movesIn> | undefined;

  for (const path of merging.contested) {
    const conflict = conflictOf(current(path));
    const [base] = conflict?.bases ?? [];
    const deleters = sides.filter((side) => !has(side, path));
    if (base?.type === "file" && conflict?.sides.includes(null) && deleters.length > 0) {
      // Deleted on one side and edited on another: look for it among the files that only the first has.
      moves ??= movesIn(merging);
      const { created, vanished } = moves;
      const editors = sides.filter((side) => has(side, path));
      const takenByAnother = new Set(vanished.map(({ file }) => file.hash).filter((hash) => hash !== base.hash));
      const candidates = created.flatMap((target): Named[] => {
        const file = deleters.map((side) => trees.entry(side, target)).find((entry) => entry?.type === "file");
        const isFree = file && !updates.has(target) && !takenByAnother.has(file.hash);
        return isFree && editors.some((side) => !has(side, target)) ? [{ path: target, file }] : [];
      });
      const target = similarity.closest({ path, file: base }, candidates)?.path;
      const renamed = target === undefined ? null : contentAt(merged(target));
      if (target === undefined || renamed === null) continue;
      const terms = {
        sides: conflict.sides.map((side) => termsOf(trees.objects, side ?? renamed)),
        bases: conflict.bases.map((term) => termsOf(trees.objects, term)),
      };
      updates.set(path, null).set(target, resolveTerms(trees.objects, flatten(terms)));
    } else if (base === null && conflict?.sides[0]?.type === "file") {
      // Created on several sides: each may have renamed the same file to it.
      moves ??= movesIn(merging);
      const sources = moves.vanished.filter((source) => sides.every((side) => !has(side, source.path)));
      const source = withoutConflict(similarity.closest({ path, file: conflict.sides[0] }, sources)?.file ?? null);
      if (source)
        updates.set(
          path,
          resolveTerms(trees.objects, { ...conflict, bases: conflict.bases.map((term) => term ?? source) }),
        );
    }
  }
  return updates;
}

/** The paths at which some side created a file, and the files that some side deleted, as they were at first. */
function movesIn({ changes }: Merging): { created: string[]; vanished: Named[] } {
  const created = new Set<string>();
  const original = new Map<string, Entry | null>();
  const deleted = new Set<string>();
  for (const { path, before, after } of changes) {
    if (!original.has(path)) original.set(path, before);
    if (contentAt(before) === null && after?.type === "file") created.add(path);
    if (contentAt(after) === null) deleted.add(path);
  }
  const vanished = [...deleted].flatMap((path): Named[] => {
    const file = original.get(path);
    return file?.type === "file" ? [{ path, file }] : [];
  });
  return { created: [...created], vanished };
}
