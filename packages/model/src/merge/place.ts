import { type Edit, editTree } from "../files/edit-tree.ts";
import { conflictOf, type Entry, sameContent, sameEntry } from "../files/entry.ts";
import type { Trees } from "../files/trees.ts";
import type { Hash } from "../objects.ts";
import { besidePath, besides } from "./besides.ts";
import { type Content, contentAt, withoutConflict } from "./versions.ts";

function editsOf(entries: ReadonlyMap<string, Entry | null>): Edit[] {
  return [...entries].map(([path, after]) => ({ path, after }));
}

/**
 * Finds every merged version a path in the first of `sides`, adding to `entries`, and gives the merged tree. The other
 * sides of a `contested` path that is not text land beside it, in place of any that they replace. Where a file meets
 * a folder, the folder keeps the path.
 */
export function placeEntries(
  trees: Trees,
  sides: readonly Hash[],
  entries: Map<string, Entry | null>,
  contested: Iterable<string>,
): Hash {
  const tree = sides[0] as Hash;
  const at = (path: string): Entry | null =>
    entries.has(path) ? (entries.get(path) ?? null) : trees.entry(tree, path);
  const land = (wanted: string, entry: NonNullable<Content>): void => {
    let path = wanted;
    while (at(path) !== null && !sameContent(at(path), entry)) path = besidePath(path, entry);
    if (!conflictOf(at(path))) entries.set(path, entry);
  };
  for (const path of [...contested].filter((path) => conflictOf(at(path)))) {
    const landed = sides.flatMap((side) => besides(trees.objects, path, trees.entry(side, path)));
    for (const [beside, side] of landed) if (sameEntry(at(beside), side)) entries.set(beside, null);
    for (const [beside, side] of besides(trees.objects, path, at(path))) land(beside, side);
  }

  for (;;) {
    const clashes: string[] = [];
    const merged = editTree(trees, tree, editsOf(entries), (path) => clashes.push(path));
    if (clashes.length === 0) return merged;
    for (const path of clashes.sort()) {
      const file = contentAt(at(path));
      entries.set(path, null);
      const version = withoutConflict(file);
      if (file && version)
        land(besidePath(path, version), {
          ...file,
          conflict: file.conflict ?? { sides: [version, null], bases: [null] },
        });
    }
  }
}
