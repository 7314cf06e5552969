import { absenceOf } from "../files/absent.ts";
import type { Entry, Version } from "../files/entry.ts";
import type { Objects } from "../objects.ts";
import { markerLength, readMarkers } from "./markers.ts";
import { type Region, takeSection } from "./merge-lines.ts";
import { type Content, fileOf, sameBytes, textAt, textsAt, withoutConflict } from "./versions.ts";

/** Whether this is a conflict in which a side deleted the file. That side, and its base, come last. */
export function hasDeletion(content: Content): boolean {
  return content?.conflict?.sides.at(-1) === null;
}

/** What the sides that kept the file made of it. An edit beats a delete, so this is what stands on disk. */
export function withoutDeletion(content: Content): Content {
  if (!content?.conflict || !hasDeletion(content)) return content;
  const { sides, bases } = content.conflict;
  if (sides.length === 2) return withoutConflict(content);
  return { ...content, conflict: { sides: sides.slice(0, -1), bases: bases.slice(0, -1) } };
}

export function withDeletion(content: NonNullable<Content>, base: Version | null): Content {
  const { sides = [withoutConflict(content)], bases = [] } = content.conflict ?? {};
  return { ...content, conflict: { sides: [...sides, null], bases: [...bases, base] } };
}

/** The texts of a conflict's sides, if it shows them between markers. */
export function markedSides(objects: Objects, content: Content): string[] | undefined {
  const conflict = content?.type === "file" ? withoutDeletion(content)?.conflict : undefined;
  // Where a side keeps the path there are no markers, even if a side that was withheld then can be read now.
  if (!conflict || sameBytes(content, conflict.sides[0] ?? null) || absenceOf(objects, content)) return undefined;
  return textsAt(objects, conflict.sides);
}

/**
 * A text as it now reads, with any edits made around or between its markers. Only the markers of a recorded conflict
 * count as such. `undefined` if it is not text, or one of its sides is not.
 */
export function regionsAt(objects: Objects, content: Content): Region[] | undefined {
  if (!withoutDeletion(content)?.conflict) return textsAt(objects, [content]);
  const sides = markedSides(objects, content);
  if (!sides || content?.type !== "file") return undefined;
  const regions = readMarkers(objects.get(content.hash).toString("latin1"));
  const [block, rest] = regions.slice(-2);
  if (!Array.isArray(block) || rest !== "") return regions;
  // A side with no final newline was given one, to make room for the marker.
  const isUnended = (side = "\n"): boolean => side !== "" && !side.endsWith("\n");
  return [...regions.slice(0, -2), block.map((text, at) => (isUnended(sides[at]) ? text.replace(/\r?\n$/, "") : text))];
}

/** What a path holds after someone wrote `after` there. A conflict lasts while its markers do, or its bytes. */
export function afterEdit(objects: Objects, before: Entry | null, after: Entry | null): Entry | null {
  if (before?.type !== "file" || !before.conflict || after?.type !== "file") return after;
  const lengthIn = (file: Version): number => markerLength(textAt(objects, file) ?? "");
  const lasts =
    before.hash === after.hash || (markedSides(objects, before) && lengthIn(after) >= Math.max(1, lengthIn(before)));
  return lasts ? { ...after, conflict: before.conflict } : after;
}

/** Settles a conflict for the side at `index`. In text, all that merged cleanly stays, and so do later edits. */
export function takeSide(objects: Objects, content: NonNullable<Content>, index: number): Version | null {
  const side = content.conflict?.sides[index] ?? null;
  if (side?.type !== "file" || content.type !== "file") return side;
  const regions = regionsAt(objects, content);
  return regions ? fileOf(objects, takeSection(regions, index), content.mode) : { ...side, mode: content.mode };
}
