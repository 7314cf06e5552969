import type { Hash } from "../objects.ts";
import { type Entry, sameEntry } from "./entry.ts";
import { childPath } from "./paths.ts";
import { type Child, conflictsIn, MAX_CHILDREN, MAX_SHARD_DEPTH, SHARDS, type Subtree, shardOf } from "./tree-node.ts";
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
  const last = lastEdits.get(trees);
  if (last?.tree === tree && repeats(trees, last, edits)) return last.result;
  let clashed = false;
  const edit = (): Hash =>
    editFolder(trees, tree, "", edits, (path) => {
      clashed = true;
      onClash(path);
    })?.hash ?? EMPTY_TREE;
  if (edits.length > 1) return edit();
  const [result, nodes] = trees.noting(edit);
  if (!clashed) lastEdits.set(trees, { ...(edits[0] as Edit), tree, result, nodes });
  return result;
}

/** A capture edits the folder's tree, and the fold of its op then makes the same edit. Most are of one path. */
const lastEdits = new WeakMap<Trees, LastEdit>();

interface LastEdit extends Edit {
  tree: Hash;
  result: Hash;
  /** The nodes that it wrote. */
  nodes: Hash[];
}

function repeats({ objects }: Trees, { path, after, nodes }: LastEdit, edits: readonly Edit[]): boolean {
  const isSame = edits.length === 1 && edits[0]?.path === path && sameEntry(edits[0].after, after);
  return isSame && nodes.every((node) => objects.has(node));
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
  const children = new Map(node.children);
  for (const [name, child] of updates) {
    if (child) children.set(name, child);
    else children.delete(name);
  }
  if (children.size <= MAX_CHILDREN || depth === MAX_SHARD_DEPTH) return putChildren(trees, children);
  return updateShards(trees, new Array(SHARDS).fill(null), [...children], depth);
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
