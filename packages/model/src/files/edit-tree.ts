import type { Hash } from "../objects.ts";
import { type Entry, sameEntry } from "./entry.ts";
import { childPath } from "./paths.ts";
import {
  type Child,
  conflictsIn,
  MAX_CHILDREN,
  MAX_SHARD_DEPTH,
  SHARDS,
  type Subtree,
  shardOf,
  type TreeNode,
} from "./tree-node.ts";
import { EMPTY_TREE, type Trees } from "./trees.ts";

/** Sets `path` to `after`. Every `Change` is one. */
export interface Edit {
  path: string;
  after: Entry | null;
}

/** Told of each path where a file and a folder both wanted to stand, and the edit displaced the other. */
export type OnClash = (path: string) => void;

/**
 * Applies edits to a tree, in no particular order, and writes only the nodes above them.
 * `null` removes an entry, and a folder goes with its last child. A `folder` entry keeps any children it has.
 */
export function editTree(trees: Trees, tree: Hash, edits: readonly Edit[], onClash: OnClash = () => {}): Hash {
  if (edits.length === 0) return tree;
  return editFolder(trees, tree, "", edits, onClash)?.hash ?? EMPTY_TREE;
}

function editFolder(
  trees: Trees,
  hash: Hash,
  folder: string,
  edits: readonly Edit[],
  onClash: OnClash,
): Subtree | null {
  const start = folder === "" ? 0 : folder.length + 1;
  const byName = new Map<string, { own?: Edit; inner: Edit[] }>();
  for (const edit of edits) {
    const slash = edit.path.indexOf("/", start);
    const name = edit.path.slice(start, slash < 0 ? undefined : slash);
    const group = byName.get(name) ?? { inner: [] };
    byName.set(name, group);
    if (slash < 0) group.own = edit;
    else group.inner.push(edit);
  }

  const updates: Update[] = [];
  for (const [name, { own, inner }] of byName) {
    const path = childPath(folder, name);
    const old = trees.child(hash, name);
    let subtree = old?.type === "tree" ? old : null;
    if (inner.length > 0) subtree = editFolder(trees, subtree?.hash ?? EMPTY_TREE, path, inner, onClash);
    const entry = own ? own.after : old?.type === "tree" ? null : old;
    const clashes = subtree !== null && entry !== null && entry.type !== "folder";
    if (clashes) onClash(path);
    updates.push([name, clashes && own ? entry : (subtree ?? entry)]);
  }
  return updateNode(trees, hash, updates, 0);
}

type Update = [name: string, child: Child | null];

/** Sets or removes names directly in one folder. `null` if none is left. */
export function updateFolder(trees: Trees, folder: Hash, updates: readonly Update[]): Subtree | null {
  return updateNode(trees, folder, updates, 0);
}

function updateNode(trees: Trees, hash: Hash, updates: readonly Update[], depth: number): Subtree | null {
  const node = trees.node(hash);
  if ("shards" in node) return updateShards(trees, node.shards, updates, depth);
  const last = lastUpdates.get(node);
  if (last && repeats(last.updates, updates) && trees.objects.has(last.result.hash)) return last.result;
  const children = new Map(node.children);
  for (const [name, child] of updates) {
    if (child) children.set(name, child);
    else children.delete(name);
  }
  if (children.size > MAX_CHILDREN && depth < MAX_SHARD_DEPTH)
    return updateShards(trees, new Array(SHARDS).fill(null), [...children], depth);
  const result = putChildren(trees, children);
  if (result && result.count <= MAX_CHILDREN) lastUpdates.set(node, { updates, result });
  return result;
}

/** A capture updates nodes of the folder's tree, and the fold of its op then makes the same updates. */
const lastUpdates = new WeakMap<TreeNode, { updates: readonly Update[]; result: Subtree }>();

/** Neither list has a name twice, and their order may differ. */
function repeats(last: readonly Update[], updates: readonly Update[]): boolean {
  const isMade = ([name, child]: Update): boolean => last.some((made) => made[0] === name && sameChild(made[1], child));
  return last.length === updates.length && updates.every(isMade);
}

function sameChild(a: Child | null, b: Child | null): boolean {
  if (a?.type !== "tree" && b?.type !== "tree") return sameEntry(a, b);
  return (
    a?.type === "tree" && b?.type === "tree" && a.hash === b.hash && a.count === b.count && a.conflicts === b.conflicts
  );
}

function updateShards(
  trees: Trees,
  old: readonly (Subtree | null)[],
  updates: readonly Update[],
  depth: number,
): Subtree | null {
  const groups = old.map((): Update[] => []);
  for (const update of updates) groups[shardOf(update[0], depth)]?.push(update);
  const shards = groups.map((group, index) => {
    const shard = old[index] ?? null;
    return group.length === 0 ? shard : updateNode(trees, shard?.hash ?? EMPTY_TREE, group, depth + 1);
  });
  const count = shards.reduce((sum, shard) => sum + (shard?.count ?? 0), 0);
  if (count > MAX_CHILDREN)
    return { type: "tree", hash: trees.put({ shards }), count, conflicts: conflictsAmong(shards) };
  return putChildren(trees, new Map(shards.flatMap((shard) => (shard ? [...trees.children(shard.hash)] : []))));
}

function putChildren(trees: Trees, children: Map<string, Child>): Subtree | null {
  if (children.size === 0) return null;
  const conflicts = conflictsAmong(children.values());
  return { type: "tree", hash: trees.put({ children }), count: children.size, conflicts };
}

function conflictsAmong(children: Iterable<Child | null>): number {
  let sum = 0;
  for (const child of children) sum += conflictsIn(child);
  return sum;
}
