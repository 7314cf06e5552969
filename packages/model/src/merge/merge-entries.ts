import { EMPTY_FOLDER, type Entry, sameEntry, type Version } from "../files/entry.ts";
import type { Objects } from "../objects.ts";
import { hasDeletion } from "./conflict.ts";
import { mergeConflicts } from "./merge-conflicts.ts";
import { mergeVersions } from "./merge-versions.ts";
import { cancel, sumOf, type Terms } from "./terms.ts";
import { type Content, contentAt, mergeModes, sameBytes } from "./versions.ts";

/** The three-way merge of one path. What does not merge becomes a conflict, which is data in the entry. */
export function mergeEntries(
  objects: Objects,
  base: Entry | null,
  ours: Entry | null,
  theirs: Entry | null,
): Entry | null {
  // An empty folder is no one's work: it never conflicts, and it gives way to a file.
  const isFolder = (entry: Entry | null): boolean => entry?.type === "folder";
  const folder = isFolder(isFolder(base) === isFolder(theirs) ? ours : theirs) ? EMPTY_FOLDER : null;
  return mergeContents(objects, contentAt(base), contentAt(ours), contentAt(theirs)) ?? folder;
}

function mergeContents(objects: Objects, base: Content, ours: Content, theirs: Content): Content {
  if (sameEntry(base, theirs) || sameEntry(ours, theirs)) return ours;
  if (sameEntry(base, ours)) return theirs;
  const mode = mergeModes(base, ours, theirs);
  const terms = onOneBase(objects, base, ours, theirs);
  const merged = terms && mergeVersions(objects, terms.bases[0] ?? null, terms.sides, mode);
  return merged === undefined ? mergeConflicts(objects, base, ours, theirs, mode) : merged;
}

/**
 * The merge as some versions that each changed one base, if it comes to that. So a side that goes on working replaces
 * itself in a conflict, and ends it by stepping aside.
 */
function onOneBase(objects: Objects, base: Content, ours: Content, theirs: Content): Terms<Version | null> | undefined {
  if (!base?.conflict && !ours?.conflict && !theirs?.conflict) return { sides: [ours, theirs], bases: [base] };
  // In a sum, a conflict's deletion would cancel another absence of the file, and take a kept side with it.
  if (base === null ? hasDeletion(ours) || hasDeletion(theirs) : hasDeletion(base) && !(ours && theirs))
    return undefined;
  const [old, mine, yours] = [base, ours, theirs].map((content) => termsOf(objects, content));
  if (!old || !mine || !yours) return undefined;
  const terms = cancel(sumOf(old, mine, yours), sameBytes);
  const held = [...mine.sides, ...yours.sides];
  const fits =
    terms.bases.every((other) => sameBytes(other, terms.bases[0] ?? null)) &&
    terms.sides.every((side) => held.some((other) => sameBytes(side, other)));
  return fits ? terms : undefined;
}

/** The sum that a content stands for. A conflict has none once it holds more than the merge of its sides. */
export function termsOf(objects: Objects, content: Content): Terms<Version | null> | undefined {
  if (!content?.conflict) return { sides: [content], bases: [] };
  const { sides, bases } = content.conflict;
  const [base = null] = bases;
  if (!bases.every((other) => sameBytes(other, base)) || sides.some((side) => sameBytes(side, base))) return undefined;
  const merged = mergeVersions(objects, base, sides, 0);
  return merged && sameBytes(merged, content) ? content.conflict : undefined;
}
