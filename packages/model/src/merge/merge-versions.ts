import type { Version } from "../files/entry.ts";
import { compareText } from "../files/paths.ts";
import type { Objects } from "../objects.ts";
import { withDeletion } from "./conflict.ts";
import { writeMarkers } from "./markers.ts";
import { blocksOf, mergeLines } from "./merge-lines.ts";
import { type Content, contentKey, fileOf, sameBytes, textAt, textsAt, withMode } from "./versions.ts";

/**
 * Merges versions that each changed one base. Text in conflict holds the sides between markers; otherwise the first
 * side keeps the path. Sides are sorted, so the result does not depend on their order.
 * `undefined` if a block would lack one of the sides, so that its sections could not be told by their numbers.
 */
export function mergeVersions(
  objects: Objects,
  base: Version | null,
  versions: readonly (Version | null)[],
  mode: number,
): Content | undefined {
  const sides = [...new Map(versions.map((side) => [contentKey(side), withMode(side, mode)])).values()];
  const kept = sides.filter((side) => side !== null).sort((a, b) => compareText(contentKey(a), contentKey(b)));
  const edited = kept.filter((side) => !sameBytes(side, base));
  const merged = mergeKept(objects, base, edited.length > 0 ? edited : kept, mode);
  return merged && kept.length < sides.length ? withDeletion(merged, base) : merged;
}

function mergeKept(objects: Objects, base: Version | null, sides: Version[], mode: number): Content | undefined {
  const [first = null] = sides;
  if (first === null || sides.length === 1) return first;
  const conflict = { sides, bases: sides.slice(1).map(() => base) };
  const texts = textsAt(objects, sides);
  if (!texts) return { ...first, conflict };
  const regions = mergeLines(textAt(objects, base) ?? "", texts);
  const blocks = blocksOf(regions);
  if (blocks.length === 0) return fileOf(objects, regions.join(""), mode);
  if (blocks.some((block) => block.length < sides.length)) return undefined;
  return { ...fileOf(objects, writeMarkers(regions), mode), conflict };
}
