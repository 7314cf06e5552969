import type { Hash } from "../objects.ts";
import { conflictOf, type Entry } from "./entry.ts";
import { childPath } from "./paths.ts";
import { MAX_NODE_DEPTH } from "./tree-limits.ts";
import { EMPTY_TREE, type Trees } from "./trees.ts";

/** What a walk has met. A `Set` will do. */
export interface Seen {
  has(key: string): boolean;
  add(key: string): unknown;
}

/** The content that an entry needs, the sides of its conflict included. */
export function objectsOfEntry(entry: Entry | null): Hash[] {
  const { sides = [], bases = [] } = conflictOf(entry) ?? {};
  return [entry, ...sides, ...bases].flatMap((version) => (version?.type === "file" ? [version.hash] : []));
}

/**
 * Each node and file content of a tree that is not in `seen`, with its path, adding it to `seen`.
 * A node is yielded before it is read, and one that is not `available` is not entered.
 */
export function* objectsOfTree(
  trees: Trees,
  tree: Hash,
  seen: Seen,
  available: (node: Hash) => boolean = (node) => trees.objects.has(node),
  path = "",
  depth = 0,
): Generator<[hash: Hash, path: string, isFile: boolean]> {
  if (tree === EMPTY_TREE || depth >= MAX_NODE_DEPTH || seen.has(`node ${tree}`)) return;
  seen.add(`node ${tree}`);
  yield [tree, path, false];
  if (!available(tree)) return;
  const node = trees.node(tree);
  if ("shards" in node) {
    for (const shard of node.shards)
      if (shard) yield* objectsOfTree(trees, shard.hash, seen, available, path, depth + 1);
    return;
  }
  for (const [name, child] of node.children) {
    if (child.type === "tree")
      yield* objectsOfTree(trees, child.hash, seen, available, childPath(path, name), depth + 1);
    else {
      for (const hash of objectsOfEntry(child)) {
        if (!seen.has(hash)) yield [hash, childPath(path, name), true];
        seen.add(hash);
      }
    }
  }
}
