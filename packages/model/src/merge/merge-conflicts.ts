import { sameContent, type Version } from "../files/entry.ts";
import type { Objects } from "../objects.ts";
import { hasDeletion, markedSides, regionsAt, withDeletion, withoutDeletion } from "./conflict.ts";
import { writeMarkers } from "./markers.ts";
import { blocksOf, narrow, type Region, readingsOf } from "./merge-lines.ts";
import { mergeRegions, poolSides } from "./merge-regions.ts";
import { type Content, contentKey, fileOf, textsAt, withMode, withoutConflict } from "./versions.ts";

/**
 * Merges contents as their authors saw them, when some hold conflicts. It never looks at a conflict's bases, so a line
 * goes only if someone removed it.
 */
export function mergeConflicts(objects: Objects, base: Content, ours: Content, theirs: Content, mode: number): Content {
  if (ours === null || theirs === null) {
    const kept = ours ?? theirs;
    // Markers show all of a conflict, so the deleter had seen all of this one.
    if (sameContent(kept, base) && markedSides(objects, kept)) return null;
    if (hasDeletion(kept)) return kept;
    const deleted = hasDeletion(base) ? (base?.conflict?.bases.at(-1) ?? null) : withoutConflict(base);
    return kept && withDeletion(kept, deleted);
  }
  const merged = mergeKept(objects, withoutDeletion(base), withoutDeletion(ours), withoutDeletion(theirs), mode);
  const disputed = [ours, theirs].filter(hasDeletion);
  const stillDisputed = disputed.length > Number(hasDeletion(base));
  return merged && stillDisputed ? withDeletion(merged, disputed[0]?.conflict?.bases.at(-1) ?? null) : merged;
}

function mergeKept(objects: Objects, base: Content, ours: Content, theirs: Content, mode: number): Content {
  const [old, mine, yours] = [base, ours, theirs].map((content) => regionsAt(objects, content));
  if (mine && yours) {
    const regions = mergeRegions(old ?? [], mine, yours);
    // Where the blocks are those of one side, they are still that side's conflict, with its authors.
    const blocks = JSON.stringify(blocksOf(regions));
    const unchanged = [ours, theirs][[mine, yours].findIndex((side) => JSON.stringify(blocksOf(side)) === blocks)];
    return markedFile(objects, regions, mode, unchanged);
  }

  const sidesOf = (content: Content, regions: Region[] | undefined): (Version | null)[] => {
    if (!content?.conflict) return [content];
    return regions ? readingsOf(regions).map((text) => fileOf(objects, text, mode)) : content.conflict.sides;
  };
  const pooled = poolSides(sidesOf(base, old), sidesOf(ours, mine), sidesOf(theirs, yours), contentKey);
  const sides = pooled.map((side) => withMode(side, mode));
  const [first = null, ...others] = sides;
  if (first === null || others.length === 0) return first;
  const texts = textsAt(objects, sides);
  if (texts) return markedFile(objects, narrow(texts), mode);
  return { ...first, conflict: { sides, bases: others.map(() => null) } };
}

/** Unless they are those of `unchanged`, its sides are the text with each section in turn, and its base has none. */
function markedFile(objects: Objects, regions: Region[], mode: number, unchanged?: Content): Content {
  if (blocksOf(regions).length === 0) return fileOf(objects, regions.join(""), mode);
  const file = fileOf(objects, writeMarkers(regions), mode);
  if (unchanged?.conflict) return { ...file, conflict: unchanged.conflict };
  const sides = readingsOf(regions).map((text) => fileOf(objects, text, mode));
  const base = fileOf(objects, regions.filter((region) => typeof region === "string").join(""), mode);
  return { ...file, conflict: { sides, bases: sides.slice(1).map(() => base) } };
}
