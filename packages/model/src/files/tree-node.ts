import type { Hash } from "../objects.ts";
import { conflictOf, type Entry } from "./entry.ts";

/** A folder that has children, or one shard of such a folder. */
export interface Subtree {
  type: "tree";
  hash: Hash;
  /** How many names it holds, not counting those in folders below. */
  count: number;
  /** How many conflicted entries lie below it, so that listing them skips the rest. */
  conflicts: number;
}

export type Child = Entry | Subtree;

/** A folder of more than `MAX_CHILDREN` names is split by a hash of the name, so an edit costs the same in any folder. */
export type TreeNode = { children: ReadonlyMap<string, Child> } | { shards: readonly (Subtree | null)[] };

export const MAX_CHILDREN = 48;
export const SHARDS = 16;
/** Each level of shards uses four of the name hash's 32 bits. */
export const MAX_SHARD_DEPTH = 8;

/** FNV-1a, then a finaliser so that names which differ only at the end still spread. */
export function shardOf(name: string, depth: number): number {
  let bits = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) bits = Math.imul(bits ^ name.charCodeAt(index), 0x01000193);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  return ((bits ^ (bits >>> 13)) >>> (4 * depth)) % SHARDS;
}

export function conflictsIn(child: Child | null): number {
  return child?.type === "tree" ? child.conflicts : conflictOf(child) ? 1 : 0;
}
