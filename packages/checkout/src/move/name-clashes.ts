import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Change, childPath, editTree, foldersOf, type Hash, nameOf, parentPath, type Trees } from "@respool/model";
import { lstatOrNull } from "../disk.ts";
import { folded } from "../spelling.ts";

/** Past this many changes, asking the disk costs less than comparing the names. */
const MANY = 200;

/**
 * The new paths that this disk cannot tell from another, because it ignores case or Unicode form, each with that other.
 * The name that is already there keeps its place; among new ones, the first does.
 */
export function nameClashes(
  root: string,
  trees: Trees,
  present: Hash,
  changes: readonly Change[],
): Map<string, string> {
  const clashes = new Map<string, string>();
  if (changes.length > MANY && isKnownToTellCase(root)) return clashes;
  const created = changes.filter(({ path, after }) => after !== null && !trees.find(present, path));
  if (created.length === 0) return clashes;
  const target = editTree(trees, present, changes);
  const spellings = new Map<string, Map<string, string[]>>();

  const keeperOf = (path: string): string | undefined => {
    const folder = parentPath(path);
    let names = spellings.get(folder);
    if (!names) {
      names = new Map();
      const found = folder === "" ? { type: "tree", hash: target } : trees.find(target, folder);
      for (const name of found?.type === "tree" && "hash" in found ? trees.children(found.hash).keys() : []) {
        names.set(folded(name), [...(names.get(folded(name)) ?? []), childPath(folder, name)]);
      }
      spellings.set(folder, names);
    }
    const rivals = names.get(folded(nameOf(path)))?.toSorted() ?? [];
    const keeper = rivals.find((rival) => trees.find(present, rival)) ?? rivals[0];
    return keeper === path || rivals.length < 2 || trees.find(present, path) ? undefined : keeper;
  };
  for (const { path } of created) {
    const keeper = [path, ...foldersOf(path)].map(keeperOf).find((rival) => rival !== undefined);
    if (keeper !== undefined) clashes.set(path, keeper);
  }
  return clashes.size > 0 && ignoresCase(root) ? clashes : new Map();
}

/** A folder that refuses the trial may still take the move, if no name in it changes. */
function isKnownToTellCase(root: string): boolean {
  try {
    return !ignoresCase(root);
  } catch {
    return false;
  }
}

/** Only a trial can tell. The file has a staged name, so no capture takes it. */
function ignoresCase(root: string): boolean {
  const name = `.respool-${randomBytes(8).toString("hex")}-0.tmp`;
  writeFileSync(join(root, name), "", { flag: "wx" });
  try {
    return lstatOrNull(join(root, name.toUpperCase())) !== null;
  } finally {
    rmSync(join(root, name), { force: true });
  }
}
