import { RespoolError } from "../errors.ts";
import { HASH_PATTERN, type Hash } from "../objects.ts";
import { type Conflict, conflictOf, type Entry, entrySchema, type Version } from "./entry.ts";
import { compareText, isSafeName } from "./paths.ts";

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

export const MAX_CHILDREN = 96;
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

/** The canonical text of a node: equal folders give equal bytes. */
export function encodeNode(node: TreeNode): Buffer {
  if ("shards" in node) return Buffer.from(JSON.stringify({ shards: node.shards.map(encodeChild) }));
  const sorted = [...node.children].sort(([a], [b]) => compareText(a, b));
  return Buffer.from(JSON.stringify({ children: sorted.map(([name, child]) => [name, encodeChild(child)]) }));
}

function encodeChild(child: Child | null): unknown[] | null {
  if (child === null) return null;
  if (child.type === "tree") return ["t", child.hash, child.count, child.conflicts];
  if (child.type === "folder") return ["d"];
  const fields: unknown[] = child.type === "file" ? ["f", child.hash, child.size, child.mode] : ["l", child.target];
  if (child.conflict) fields.push([child.conflict.sides.map(encodeChild), child.conflict.bases.map(encodeChild)]);
  return fields;
}

/** Nodes can come from peers, so every name and field is checked. */
export function decodeNode(hash: Hash, content: Buffer): TreeNode {
  try {
    const { children, shards } = JSON.parse(content.toString()) as { children?: [string, Row][]; shards?: Row[] };
    if (shards?.length === SHARDS) return { shards: shards.map((row) => row && decodeSubtree(row)) };
    if (children?.every(([name]) => isSafeName(name))) {
      return { children: new Map(children.map(([name, row]) => [name, decodeChild(row)])) };
    }
    throw new TypeError("it has an unsafe name or an unknown shape");
  } catch (cause) {
    throw new RespoolError("STORE_DAMAGED", `Object ${hash} is not a tree node.`, "Run `respool verify`.", { cause });
  }
}

type Row = unknown[];

function decodeSubtree([, hash, count, conflicts]: Row): Subtree {
  if (typeof hash === "string" && HASH_PATTERN.test(hash) && typeof count === "number" && typeof conflicts === "number")
    return { type: "tree", hash, count, conflicts };
  throw new TypeError("malformed subtree");
}

function decodeChild(row: Row): Child {
  return row[0] === "t" ? decodeSubtree(row) : entrySchema.parse(decodeEntry(row));
}

function decodeEntry(row: Row): unknown {
  if (row[0] === "d") return { type: "folder" };
  const isFile = row[0] === "f";
  const entry = isFile
    ? { type: "file", hash: row[1], size: row[2], mode: row[3] }
    : { type: "symlink", target: row[1] };
  const terms = row[isFile ? 4 : 2] as [(Row | null)[], (Row | null)[]] | undefined;
  if (!terms) return entry;
  const [sides, bases] = terms.map((rows) => rows.map((term) => term && (decodeEntry(term) as Version)));
  return { ...entry, conflict: { sides, bases } as Conflict };
}
