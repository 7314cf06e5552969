import { LIMITS } from "../limits.ts";
import type { Hash } from "../objects.ts";
import { type Child, MAX_SHARD_DEPTH, shardOf } from "./tree-node.ts";
import type { Trees } from "./trees.ts";

/** No path has more folders, and the shards of real ones add only a few levels. */
export const MAX_NODE_DEPTH: number = LIMITS.path / 2 + 64;

interface Extent {
  entries: number;
  /** The length of its longest path, and how many nodes lie on its deepest. */
  path: number;
  depth: number;
}

/**
 * Why a tree from elsewhere must not be used, if there is a reason. Equal folders are one node, so a dozen nodes can
 * stand for billions of files. This reads each node once, and needs them all.
 */
export function faultOfTree(trees: Trees, tree: Hash): string | undefined {
  const known = new Map<string, Extent>();
  let listed = 0;
  /** `shards` is the way to the node from the top of its folder. */
  const measure = (hash: Hash, depth: number, shards: number[]): Extent => {
    const key = hash + shards.join();
    let extent = known.get(key);
    if (depth + (extent?.depth ?? 1) > MAX_NODE_DEPTH) throw new Fault("its folders nest too deep");
    if (extent) return extent;
    const node = trees.node(hash);
    extent = { entries: 0, path: 0, depth: 1 };
    const isEmpty = "shards" in node ? node.shards.every((shard) => !shard) : node.children.size === 0;
    if ((isEmpty && depth > 0) || ("shards" in node && shards.length === MAX_SHARD_DEPTH)) throw malformed();
    const children: Iterable<[string | number, Child | null]> =
      "shards" in node ? node.shards.entries() : node.children;
    for (const [name, child] of children) {
      if (!child) continue;
      const isShard = typeof name === "number";
      if (!isShard && shards.some((shard, level) => shardOf(name, level) !== shard)) throw malformed();
      const inner =
        child.type === "tree" ? measure(child.hash, depth + 1, isShard ? [...shards, name] : []) : undefined;
      if (!inner) listed++;
      extent.entries += inner?.entries ?? 1;
      extent.path = Math.max(extent.path, (isShard ? 0 : name.length + (inner ? 1 : 0)) + (inner?.path ?? 0));
      extent.depth = Math.max(extent.depth, 1 + (inner?.depth ?? 0));
    }
    known.set(key, extent);
    return extent;
  };
  try {
    const { entries, path } = measure(tree, 0, []);
    if (path > LIMITS.path) return `it has a path of over ${LIMITS.path} characters`;
    if (entries - listed > LIMITS.repeatedEntries)
      return `it repeats folders to make over ${LIMITS.repeatedEntries} more files`;
    return undefined;
  } catch (error) {
    if (error instanceof Fault) return error.message;
    throw error;
  }
}

class Fault extends Error {}

function malformed(): Fault {
  return new Fault("a folder in it is malformed");
}
