import { pushVarint } from "@respool/model";
import { Cursor, within } from "./varints.ts";

/** The base is indexed in blocks of this size, so any common run of twice that is found. */
const BLOCK = 16;

/**
 * How to make `target` from `base`: the target's size, then steps. A step is twice a length, plus one if it copies,
 * followed by the offset in the base or by the new bytes.
 */
export function makeDelta(base: Buffer, target: Buffer): Buffer {
  const pieces: Uint8Array[] = [];
  const write = (...numbers: number[]): void => {
    const bytes: number[] = [];
    for (const number of numbers) pushVarint(bytes, number);
    pieces.push(Uint8Array.from(bytes));
  };
  let done = 0;
  const insertUpTo = (end: number): void => {
    if (end === done) return;
    write(2 * (end - done));
    pieces.push(target.subarray(done, end));
  };
  write(target.length);

  const blocks = new Blocks(base);
  /** How far the last copy was shifted. After a replacement, the rest is shifted as far. */
  let shift = 0;
  for (let at = 0; at + BLOCK <= target.length; ) {
    let from = at + shift;
    let length = commonLength(base, from, target, at);
    if (length < BLOCK) {
      from = blocks.find(target, at);
      length = commonLength(base, from, target, at);
    }
    if (length < BLOCK) {
      at++;
      continue;
    }
    for (; at > done && from > 0 && base[from - 1] === target[at - 1]; length++) [at, from] = [at - 1, from - 1];
    insertUpTo(at);
    write(2 * length + 1, from);
    shift = from - at;
    at += length;
    done = at;
  }
  insertUpTo(target.length);
  return Buffer.concat(pieces);
}

/** Throws if the delta does not fit the base, or would make more than `most` bytes. */
export function applyDelta(base: Buffer, delta: Buffer, most: number): Buffer {
  const cursor = new Cursor(delta);
  const size = cursor.varint();
  if (size > most) throw new RangeError("a delta makes too much");
  const target = Buffer.allocUnsafe(size);
  let filled = 0;
  while (!cursor.isAtEnd) {
    const step = cursor.varint();
    const run = step & 1 ? within(base, cursor.varint(), step >>> 1) : cursor.take(step >>> 1);
    target.set(run, filled);
    filled += run.length;
  }
  if (filled !== size) throw new RangeError("a delta is cut short");
  return target;
}

function commonLength(base: Buffer, from: number, target: Buffer, at: number): number {
  const most = from < 0 ? 0 : Math.min(base.length - from, target.length - at);
  let length = 0;
  while (length < most && base[from + length] === target[at + length]) length++;
  return length;
}

/** Where in some bytes a block may be. Of blocks that share a slot, the first is kept. */
class Blocks {
  readonly #starts: Int32Array;
  readonly #shift: number;

  constructor(bytes: Buffer) {
    const bits = Math.max(4, 30 - Math.clz32(bytes.length));
    this.#shift = 32 - bits;
    this.#starts = new Int32Array(2 ** bits).fill(-1);
    for (let at = bytes.length - (bytes.length % BLOCK) - BLOCK; at >= 0; at -= BLOCK)
      this.#starts[this.#slot(bytes, at)] = at;
  }

  /** -1 if nowhere. */
  find(bytes: Buffer, at: number): number {
    return this.#starts[this.#slot(bytes, at)] ?? -1;
  }

  #slot(bytes: Buffer, at: number): number {
    let hash = 0;
    for (let word = at; word < at + BLOCK; word += 4)
      hash = Math.imul((hash ^ (hash >>> 15)) + bytes.readInt32LE(word), 0x9e3779b1);
    return hash >>> this.#shift;
  }
}
