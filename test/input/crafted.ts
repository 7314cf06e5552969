import { hash } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import { type Child, MemoryObjects, pushVarint, Trees } from "@respool/model";

export const [DOCUMENT, CHANGE, DEFLATED_CHANGE] = [0, 1, 2];

function number(value: number) {
  const bytes: number[] = [];
  pushVarint(bytes, value);
  return Buffer.from(bytes);
}

/** The length of a run, which is signed. */
function run(count: number) {
  const bytes = [...number(count)];
  const last = bytes.pop() ?? 0;
  return Buffer.from(last < 64 ? [...bytes, last] : [...bytes, last | 128, 0]);
}

function sized(bytes: Uint8Array) {
  return Buffer.concat([number(bytes.length), bytes]);
}

/** One of Automerge's chunks, with its checksum. */
export function chunk(type: number, content: Buffer) {
  const plain = Buffer.concat([Buffer.of(Math.min(type, CHANGE)), sized(content)]);
  const head = Buffer.concat([Buffer.from("856f4a83", "hex"), hash("sha256", plain, "buffer").subarray(0, 4)]);
  return Buffer.concat([
    head,
    type === DEFLATED_CHANGE ? Buffer.concat([Buffer.of(type), sized(deflateRawSync(content))]) : plain,
  ]);
}

function table(columns: [specification: number, data: Buffer][]) {
  const heads = columns.flatMap(([specification, data]) => [number(specification), number(data.length)]);
  return Buffer.concat([number(columns.length), ...heads, ...columns.map(([, data]) => data)]);
}

/** An Automerge change, of about 100 bytes, that sets one key `count` times. `padding` bytes are its message. */
export function repeatedChange(count: number, { padding = 0, key = "k", actor = 1, after = "" } = {}) {
  const repeated = (value: Buffer) => Buffer.concat([run(count), value]);
  const columns = table([
    [0x15, repeated(sized(Buffer.from(key)))],
    [0x34, number(count)],
    [0x42, repeated(number(1))],
    [0x56, repeated(number(0))],
    [0x70, repeated(number(0))],
  ]);
  const deps = Buffer.concat([number(after ? 1 : 0), Buffer.from(after, "hex")]);
  const head = [deps, sized(Buffer.alloc(16, actor)), Buffer.of(1, 1, 0), sized(Buffer.alloc(padding, "m")), number(0)];
  return chunk(padding > 0 ? DEFLATED_CHANGE : CHANGE, Buffer.concat([...head, columns]));
}

/** A saved document with one deflated column of values. */
export function deflatedDocument(size: number) {
  const columns = table([[0x5f, deflateRawSync(Buffer.alloc(size))]]);
  return chunk(DOCUMENT, Buffer.concat([Buffer.of(0, 0, 0), columns]));
}

/** A sync message with these changes, and with one Bloom filter if it is given. */
export function syncMessage(changes: Uint8Array[], bloom?: number[]) {
  const have = bloom
    ? [Buffer.of(1, 0), sized(Buffer.concat([...bloom.map(number), Buffer.alloc(2, 255)]))]
    : [number(0)];
  return Buffer.concat([Buffer.of(0x42, 0, 0), ...have, number(changes.length), ...changes.map(sized)]);
}

/** A tree of one node for each of `widths`, each naming the next that many times. It has their product of entries. */
export function repeatingTree(widths: number[], trees = new Trees(new MemoryObjects())) {
  let child: Child = { type: "folder" };
  let tree = "";
  for (const count of widths) {
    const inner: Child = child;
    tree = trees.put({ children: new Map(Array.from({ length: count }, (_, at) => [at.toString(36), inner])) });
    child = { type: "tree", hash: tree, count, conflicts: 0 };
  }
  return { trees, tree };
}

export function nested(depth: number) {
  return "[".repeat(depth) + "]".repeat(depth);
}
