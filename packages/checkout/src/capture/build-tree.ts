import {
  type Child,
  childPath,
  type Edit,
  EMPTY_TREE,
  type Entry,
  editTree,
  type Hash,
  nameOf,
  parentPath,
  type Trees,
  updateFolder,
} from "@respool/model";
import type { Work } from "@respool/store";

/** This many edits can be made without holding up other sessions. */
const AT_ONCE = 32;
const SORTED_PER_TURN = 2048;

/** By name: the entry that is set there, or `undefined` where only something below it changes. */
type Changes = Map<string, Entry | null | undefined>;

/**
 * The same as `editTree`, but a folder at a time, giving other work its turns. A file may take the place of a folder
 * only if all that was in it is removed too.
 */
export async function buildTree(
  trees: Trees,
  base: Hash,
  edits: ReadonlyMap<string, Entry | null>,
  work: Work,
): Promise<Hash> {
  if (edits.size <= AT_ONCE) {
    const few: Edit[] = [];
    for (const [path, after] of edits) few.push({ path, after });
    return editTree(trees, base, few);
  }

  const byFolder = new Map<string, Changes>();
  const changesIn = (folder: string): Changes => {
    let changes = byFolder.get(folder);
    if (changes) return changes;
    changes = new Map();
    byFolder.set(folder, changes);
    const above = folder === "" ? undefined : changesIn(parentPath(folder));
    above?.set(nameOf(folder), above.get(nameOf(folder)));
    return changes;
  };
  let sorted = 0;
  for (const [path, after] of edits) {
    changesIn(parentPath(path)).set(nameOf(path), after);
    if (++sorted % SORTED_PER_TURN === 0) await work.advance(0);
  }

  const build = async (folder: string, hash: Hash, changes: Changes): Promise<ReturnType<typeof updateFolder>> => {
    const updates: [string, Child | null][] = [];
    for (const [name, entry = null] of changes) {
      const path = childPath(folder, name);
      const inner = byFolder.get(path);
      const old = inner && trees.child(hash, name);
      const subtree = inner && (await build(path, old?.type === "tree" ? old.hash : EMPTY_TREE, inner));
      updates.push([name, subtree ?? entry]);
    }
    await work.advance(0);
    return updateFolder(trees, hash, updates);
  };
  return (await build("", base, changesIn("")))?.hash ?? EMPTY_TREE;
}
