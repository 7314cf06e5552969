import { REPAIR_HINT, RespoolError } from "../errors.ts";
import type { Hash } from "../objects.ts";
import { pushVarint } from "../varint.ts";
import { type Entry, entrySchema } from "./entry.ts";
import { compareText, isSafeName } from "./paths.ts";
import { type Child, SHARDS, type Subtree, type TreeNode } from "./tree-node.ts";

/** A node's first byte. */
const [CHILDREN, SHARDED] = [1, 2];
/** A child's first byte. Entries other than plain files are rare, and are written as JSON. */
const [NONE, FILE, SUBTREE, OTHER] = [0, 1, 2, 3];
const HASH_BYTES = 32;

/** The canonical bytes of a node: equal folders give equal bytes. docs/formats.md has the layout. */
export function encodeNode(node: TreeNode): Buffer {
  if ("shards" in node) return pack(SHARDED, "", node.shards);
  const names = [...node.children.keys()].sort();
  return pack(
    CHILDREN,
    names.join("/"),
    names.map((name) => node.children.get(name) ?? null),
  );
}

/** Names, hashes and numbers lie in three runs, so that each is converted in one call. */
function pack(form: number, names: string, children: readonly (Child | null)[]): Buffer {
  const numbers = [form];
  let [text, hashes] = [names, ""];
  pushVarint(numbers, children.length);
  for (const child of children) {
    if (child === null) numbers.push(NONE);
    else if (child.type === "tree") {
      numbers.push(SUBTREE);
      pushVarint(numbers, child.count);
      pushVarint(numbers, child.conflicts);
      hashes += child.hash;
    } else if (child.type === "file" && !child.conflict) {
      numbers.push(FILE);
      pushVarint(numbers, child.size);
      pushVarint(numbers, child.mode);
      hashes += child.hash;
    } else {
      numbers.push(OTHER);
      text += `\0${JSON.stringify(child, JSON_FIELDS)}`;
    }
  }
  const textStart = numbers.length + hashes.length / 2;
  const bytes = Buffer.allocUnsafe(textStart + Buffer.byteLength(text));
  bytes.set(numbers);
  if (bytes.write(hashes, numbers.length, "hex") * 2 !== hashes.length) throw new TypeError("A hash is malformed.");
  bytes.write(text, textStart);
  return bytes;
}

/** Fixes the order of fields. */
const JSON_FIELDS = ["type", "hash", "size", "mode", "target", "conflict", "sides", "bases"];

/** Nodes can come from peers, so every name and field is checked. */
export function decodeNode(hash: Hash, content: Buffer): TreeNode {
  try {
    return unpack(content);
  } catch (cause) {
    throw new RespoolError("STORE_DAMAGED", `Object ${hash} is not a tree node.`, REPAIR_HINT, { cause });
  }
}

function unpack(bytes: Buffer): TreeNode {
  let at = 0;
  const number = (most = Number.MAX_SAFE_INTEGER): number => {
    let value = 0;
    for (let scale = 1, byte = 128; byte >= 128; scale *= 128) {
      byte = bytes[at++] ?? Number.NaN;
      value += (byte % 128) * scale;
    }
    if (!(value <= most)) throw new RangeError("a number is missing or too large");
    return value;
  };
  const form = number(SHARDED);
  const children: (Child | null)[] = [];
  const [hashed, others]: [{ hash: Hash }[], number[]] = [[], []];
  for (let left = number(bytes.length); left > 0; left--) {
    const kind = number(OTHER);
    let child: (Child & { hash: Hash }) | null = null;
    if (kind === FILE) child = { type: "file", hash: "", size: number(), mode: number(0o777) };
    else if (kind === SUBTREE) child = { type: "tree", hash: "", count: number(), conflicts: number() };
    else if (kind === OTHER) others.push(children.length);
    if (child) hashed.push(child);
    children.push(child);
  }
  if (at + hashed.length * HASH_BYTES > bytes.length) throw new RangeError("it is cut short");
  for (const child of hashed) {
    child.hash = bytes.toString("hex", at, at + HASH_BYTES);
    at += HASH_BYTES;
  }
  const [names = "", ...json] = bytes.toString("utf8", at).split("\0");
  for (const [index, place] of others.entries()) children[place] = entryIn(json[index]);

  if (form === CHILDREN) return { children: byName(names === "" ? [] : names.split("/"), children) };
  if (form === SHARDED && children.length === SHARDS && children.every(isShard)) return { shards: children };
  throw new TypeError("it has an unknown shape");
}

function entryIn(json = ""): Entry {
  return entrySchema.parse(JSON.parse(json));
}

function isShard(child: Child | null): child is Subtree | null {
  return child === null || child.type === "tree";
}

function byName(names: readonly string[], children: readonly (Child | null)[]): Map<string, Child> {
  if (names.length !== children.length) throw new RangeError("its names and children differ in number");
  const named = new Map<string, Child>();
  for (let index = 0, last = ""; index < names.length; index++) {
    const name = names[index] ?? "";
    const child = children[index];
    if (!child || !isSafeName(name) || compareText(last, name) >= 0)
      throw new TypeError("a name is unsafe or out of order");
    named.set(name, child);
    last = name;
  }
  return named;
}
