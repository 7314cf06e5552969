import { EMPTY_FOLDER, type Entry, type FileEntry, sameEntry, type Version } from "../files/entry.ts";
import type { Objects } from "../objects.ts";
import {
  type Content,
  conflicted,
  contentAt,
  contentKey,
  fileOf,
  mergeModes,
  regionsOf,
  simplifyVersions,
  termsOf,
  withoutConflict,
} from "./conflict.ts";
import { isClean, mostSections, termsOfRegions } from "./merge-lines.ts";
import { flatten, mapTerms, simplify, type Terms } from "./terms.ts";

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
  // Two resolutions of one conflict are two edits of its text. Its sides are no longer in dispute.
  const from = ours?.conflict || theirs?.conflict ? base : withoutConflict(base);
  return resolveTerms(
    objects,
    flatten(mapTerms({ sides: [ours, theirs], bases: [from] }, (term) => termsOf(objects, term))),
  );
}

/** Merges mode and content separately, and text by line. */
export function resolveTerms(objects: Objects, all: Terms<Version | null>): Content {
  const exact = simplifyVersions(all);
  if (exact.sides.length === 1) return exact.sides[0] ?? null;
  if (!exact.sides.every((side) => side?.type === "file")) return conflicted(objects, exact);

  const mode = mergeModes(exact);
  const terms = simplify(exact, (a, b) => contentKey(a) === contentKey(b));
  if (terms.sides.length === 1) return { ...(terms.sides[0] as FileEntry), mode };
  const regions = regionsOf(objects, terms);
  if (regions && isClean(regions)) return fileOf(objects, regions.join(""), mode);
  // A side that takes part in no conflict is merged into the others, so that each stored side is one to choose.
  const fewer = regions && mostSections(regions) < terms.sides.length;
  if (fewer)
    return conflicted(
      objects,
      mapTerms(termsOfRegions(regions), (text) => fileOf(objects, text, mode)),
    );
  return conflicted(
    objects,
    mapTerms(terms, (term) => (term?.type === "file" ? { ...term, mode } : term)),
  );
}
