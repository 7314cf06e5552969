import { LRUCache } from "lru-cache";
import { type Hash, hashOf, type Objects } from "../objects.ts";
import type { Entry } from "./entry.ts";
import { decodeNode, encodeNode } from "./node-codec.ts";
import { childPath, compareText } from "./paths.ts";
import { type Child, conflictsIn, shardOf, type TreeNode } from "./tree-node.ts";

const EMPTY_NODE: TreeNode = { children: new Map() };
export const EMPTY_TREE: Hash = hashOf(encodeNode(EMPTY_NODE));

/** How many names the cache of decoded nodes holds: all of a large repository, in about 25 MB. */
const CACHED_NAMES = 120_000;

/** Reads and writes the nodes of Merkle trees. A tree is named by the hash of its root node. */
export class Trees {
  readonly objects: Objects;
  readonly #nodes = new LRUCache<Hash, TreeNode>({
    maxSize: CACHED_NAMES,
    sizeCalculation: (node) => 1 + ("shards" in node ? node.shards.length : node.children.size),
  });

  constructor(objects: Objects) {
    this.objects = objects;
  }

  node(hash: Hash): TreeNode {
    if (hash === EMPTY_TREE) return EMPTY_NODE;
    let node = this.#nodes.get(hash);
    if (!node) {
      node = decodeNode(hash, this.objects.get(hash));
      this.#nodes.set(hash, node);
    }
    return node;
  }

  put(node: TreeNode): Hash {
    const hash = this.objects.put(encodeNode(node));
    this.#nodes.set(hash, node);
    return hash;
  }

  child(folder: Hash, name: string): Child | null {
    for (let depth = 0, node = this.node(folder); ; depth++) {
      if ("children" in node) return node.children.get(name) ?? null;
      node = this.node(node.shards[shardOf(name, depth)]?.hash ?? EMPTY_TREE);
    }
  }

  children(folder: Hash): ReadonlyMap<string, Child> {
    const node = this.node(folder);
    if ("children" in node) return node.children;
    return new Map(node.shards.flatMap((shard) => (shard ? [...this.children(shard.hash)] : [])));
  }

  /** What stands at `path`: an entry, a folder with children, or nothing. */
  find(tree: Hash, path: string): Child | null {
    let found: Child | null = null;
    let folder: Hash | null = tree;
    for (const name of path.split("/")) {
      if (folder === null) return null;
      found = this.child(folder, name);
      folder = found?.type === "tree" ? found.hash : null;
    }
    return found;
  }

  /** The entry at `path`. A folder with children is no entry. */
  entry(tree: Hash, path: string): Entry | null {
    const found = this.find(tree, path);
    return found?.type === "tree" ? null : found;
  }

  /** Every entry, in the order of names, starting after the path `after` if one is given. */
  *entries(tree: Hash, prefix = "", after: readonly string[] = []): Generator<[path: string, entry: Entry]> {
    const [skipTo, ...deeper] = after;
    for (const [name, child] of [...this.children(tree)].sort(([a], [b]) => compareText(a, b))) {
      if (skipTo !== undefined && name < skipTo) continue;
      if (child.type === "tree")
        yield* this.entries(child.hash, childPath(prefix, name), name === skipTo ? deeper : []);
      else if (name !== skipTo) yield [childPath(prefix, name), child];
    }
  }

  /** The entries that hold a conflict, in the order of their paths. */
  conflicts(tree: Hash, prefix = ""): [path: string, entry: Entry][] {
    const node = this.node(tree);
    const found =
      "shards" in node
        ? node.shards.flatMap((shard) => (shard?.conflicts ? this.conflicts(shard.hash, prefix) : []))
        : [...node.children].flatMap(([name, child]): [string, Entry][] => {
            if (conflictsIn(child) === 0) return [];
            const path = childPath(prefix, name);
            return child.type === "tree" ? this.conflicts(child.hash, path) : [[path, child]];
          });
    return found.sort(([a], [b]) => compareText(a, b));
  }
}
