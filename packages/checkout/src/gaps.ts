import { ABSENCE_WORDS, type Absence, absenceHint, absenceOf, type Edit, editTree, type Hash } from "@respool/model";
import type { Store, Work } from "@respool/store";
import type { Skipped } from "./skipped.ts";

/** A path that a tree has and that cannot be written, since its content is withheld or purged. */
export function gapAt(path: string, absence: Absence): Skipped {
  const reason = `not written: its content ${ABSENCE_WORDS[absence]}`;
  return absence === "withheld" ? { path, reason, hint: absenceHint(absence, path) } : { path, reason };
}

/** The part of a tree that can be put on disk, and the files that it lacks. Their folders are not kept for them. */
export async function withoutGaps(
  { trees, objects }: Store,
  whole: Hash,
  work: Work,
): Promise<{ tree: Hash; gaps: Skipped[] }> {
  const gaps: Skipped[] = [];
  for (const [path, entry] of objects.absences.isEmpty ? [] : trees.entries(whole)) {
    const absence = absenceOf(objects, entry);
    if (absence) gaps.push(gapAt(path, absence));
    await work.advance(0);
  }
  const edits = gaps.map(({ path }): Edit => ({ path, after: null }));
  return { tree: edits.length > 0 ? editTree(trees, whole, edits) : whole, gaps };
}
