import type { Hash } from "../objects.ts";
import { type Change, sameEntry } from "./entry.ts";
import { childPath, compareText, foldersOf } from "./paths.ts";
import type { Child } from "./tree-node.ts";
import { EMPTY_TREE, type Trees } from "./trees.ts";

/** The changes that turn one tree into another, in the order of their paths. Equal subtrees are never read. */
export function diffTrees(trees: Trees, before: Hash, after: Hash): Change[] {
  const changes: Change[] = [];

  function diffNodes(folder: string, from: Hash, to: Hash): void {
    if (from === to) return;
    const [fromNode, toNode] = [trees.node(from), trees.node(to)];
    if ("shards" in fromNode && "shards" in toNode) {
      for (const [index, shard] of fromNode.shards.entries()) {
        diffNodes(folder, shard?.hash ?? EMPTY_TREE, toNode.shards[index]?.hash ?? EMPTY_TREE);
      }
      return;
    }
    const [old, now] = [trees.children(from), trees.children(to)];
    let kept = 0;
    old.forEach((child, name) => {
      const other = now.get(name);
      if (other) kept++;
      if (other !== child) diffChildren(folder, name, child, other ?? null);
    });
    if (kept < now.size) for (const [name, child] of now) if (!old.has(name)) diffChildren(folder, name, null, child);
  }

  function diffChildren(folder: string, name: string, from: Child | null, to: Child | null): void {
    if (from?.type === "tree" && to?.type === "tree" && from.hash === to.hash) return;
    const path = childPath(folder, name);
    const change = { path, before: from?.type === "tree" ? null : from, after: to?.type === "tree" ? null : to };
    if (!sameEntry(change.before, change.after)) changes.push(change);
    diffNodes(path, from?.type === "tree" ? from.hash : EMPTY_TREE, to?.type === "tree" ? to.hash : EMPTY_TREE);
  }

  diffNodes("", before, after);
  return changes.sort((a, b) => compareText(a.path, b.path));
}

/** Leaves out folders that only gained their first child or lost their last: to a person, those did not change. */
export function visibleChanges(changes: readonly Change[]): Change[] {
  const onlyFolder = ({ before, after }: Change): boolean => (before ?? after)?.type === "folder" && !(before && after);
  if (!changes.some(onlyFolder)) return [...changes];
  const parents = new Set(changes.flatMap(({ path }) => [...foldersOf(path)]));
  return changes.filter((change) => !(onlyFolder(change) && parents.has(change.path)));
}
