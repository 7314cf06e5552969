import { isBinary } from "../diff/text.ts";
import { type Conflict, conflictOf, type Entry, type FileEntry, sameContent, type Version } from "../files/entry.ts";
import { compareText, nameOf } from "../files/paths.ts";
import { hashOf, type Objects } from "../objects.ts";
import { hasMarkers, readMarkers, writeMarkers } from "./markers.ts";
import { isClean, mergeLines, type Region, takeSection, termsOfRegions } from "./merge-lines.ts";
import { mapTerms, simplify, type Terms } from "./terms.ts";

/** A larger file is treated as binary, which bounds a merge's memory. */
const MAX_TEXT_SIZE = 32 * 1024 * 1024;

/** What stands at a path once folders are set aside: a file, a symlink, or nothing. */
export type Content = Exclude<Entry, { type: "folder" }> | null;

export function contentAt(entry: Entry | null): Content {
  return entry?.type === "folder" ? null : entry;
}

export function withoutConflict(content: Content): Version | null {
  if (!content?.conflict) return content;
  const { conflict: _, ...version } = content;
  return version;
}

/** A file's bytes as Latin-1, if it can be merged by line. No file is the empty text. */
export function textAt(objects: Objects, version: Version | null): string | undefined {
  if (version === null) return "";
  if (version.type !== "file" || version.size > MAX_TEXT_SIZE) return undefined;
  const bytes = objects.get(version.hash);
  return isBinary(bytes) ? undefined : bytes.toString("latin1");
}

export function fileOf(objects: Objects, text: string, mode: number): FileEntry {
  return { type: "file", hash: objects.put(Buffer.from(text, "latin1")), size: text.length, mode };
}

/** Each permission bit merges by itself, so modes never conflict. */
export function mergeModes({ sides, bases }: Terms<Version | null>): number {
  const having = (terms: (Version | null)[], bit: number): number =>
    terms.filter((term) => term?.type === "file" && term.mode & bit).length;
  let mode = 0;
  for (let bit = 1; bit <= 0o400; bit <<= 1) if (having(sides, bit) > having(bases, bit)) mode |= bit;
  return mode;
}

/** Equal for versions that hold the same bytes, whatever their modes. It sorts a deletion last. */
export function contentKey(version: Version | null): string {
  return version === null ? "~" : version.type === "file" ? version.hash : hashOf(`symlink ${version.target}`);
}

/** The sides that kept the file. An edit beats a delete, so these are what goes on disk. */
export function survivors({ sides, bases }: Conflict): Terms<Version | null> {
  const kept = sides.filter((side) => side !== null);
  return { sides: kept, bases: bases.slice(0, kept.length - 1) };
}

/** The line merge of a conflict's survivors, unless one of them is not text. */
export function regionsOf(objects: Objects, terms: Terms<Version | null>): Region[] | undefined {
  const texts = mapTerms(terms, (version) => textAt(objects, version));
  return texts.sides.includes(undefined) ? undefined : mergeLines(mapTerms(texts, (text) => text ?? ""));
}

/**
 * The entry for terms that do not resolve. Text holds the sides between markers; otherwise the first side keeps the
 * path. Sides are sorted, so the entry does not depend on the order in which they were merged.
 */
export function conflicted(objects: Objects, terms: Terms<Version | null>): Content {
  const byContent = (a: Version | null, b: Version | null): number => compareText(contentKey(a), contentKey(b));
  const conflict = { sides: terms.sides.toSorted(byContent), bases: terms.bases.toSorted(byContent) };
  const kept = survivors(conflict);
  const [first = null] = kept.sides;
  const regions = kept.sides.length > 1 ? regionsOf(objects, kept) : undefined;
  if (!regions) return first && { ...first, conflict };
  const file = fileOf(objects, writeMarkers(regions), mergeModes(kept));
  return isClean(regions) && !conflict.sides.includes(null) ? file : { ...file, conflict };
}

/** The regions of a conflicted file as it now reads, with any edits made around or between its markers. */
function currentRegions(
  objects: Objects,
  content: NonNullable<Content>,
  conflict: Conflict,
): { regions?: Region[]; edited: boolean } {
  const kept = survivors(conflict);
  const regions = kept.sides.length > 1 ? regionsOf(objects, kept) : undefined;
  const text = regions && textAt(objects, content);
  if (!regions || text === undefined || text === writeMarkers(regions)) return { regions, edited: false };
  return { regions: readMarkers(text, regions), edited: true };
}

/** The sum that an entry stands for: itself, or the sides and bases of its conflict. */
export function termsOf(objects: Objects, content: Content): Terms<Version | null> {
  if (!content?.conflict) return { sides: [content], bases: [] };
  if (content.type !== "file") return content.conflict;
  const { regions, edited } = currentRegions(objects, content, content.conflict);
  if (regions && edited) return mapTerms(termsOfRegions(regions), (text) => fileOf(objects, text, content.mode));
  const modeWritten = regions ? mergeModes(survivors(content.conflict)) : (content.conflict.sides[0] as FileEntry).mode;
  if (modeWritten === content.mode) return content.conflict;
  return mapTerms(content.conflict, (term) => (term?.type === "file" ? { ...term, mode: content.mode } : term));
}

/** The sides that markers cannot show, each at the path where it lands beside the file. */
export function besides(objects: Objects, path: string, entry: Entry | null): [string, Version][] {
  const conflict = conflictOf(entry);
  const kept = conflict ? survivors(conflict).sides : [];
  if (kept.length < 2 || kept.every((side) => textAt(objects, side) !== undefined)) return [];
  return kept.slice(1).flatMap((side): [string, Version][] => (side ? [[besidePath(path, side), side]] : []));
}

/** `logo.png` gives `logo.conflict-1a2b3c4d.png`: the same for the same content, and it still opens. */
export function besidePath(path: string, version: Version): string {
  const extension = /(?<=.)\.[^.]{1,10}$/.exec(nameOf(path))?.[0] ?? "";
  return `${path.slice(0, path.length - extension.length)}.conflict-${contentKey(version).slice(0, 8)}${extension}`;
}

/** What a path holds after someone wrote `after` there. A conflict lasts while its markers do, or its bytes. */
export function afterEdit(objects: Objects, before: Entry | null, after: Entry | null): Entry | null {
  const conflict = conflictOf(before);
  if (!conflict || before?.type !== "file" || after?.type !== "file") return after;
  const marked = (file: FileEntry): boolean => hasMarkers(textAt(objects, file) ?? "");
  return before.hash === after.hash || (marked(before) && marked(after)) ? { ...after, conflict } : after;
}

/** Settles a conflict for the side at `index`. In text, all that merged cleanly stays. */
export function takeSide(objects: Objects, content: NonNullable<Content>, index: number): Version | null {
  const side = content.conflict?.sides[index] ?? null;
  if (side === null || !content.conflict || content.type !== "file") return side;
  const { regions } = currentRegions(objects, content, content.conflict);
  return regions ? fileOf(objects, takeSection(regions, index), content.mode) : side;
}

export function simplifyVersions(terms: Terms<Version | null>): Terms<Version | null> {
  return simplify(terms, sameContent);
}
