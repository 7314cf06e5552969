import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { LIMITS, pushVarint } from "@respool/model";
import { MAX_WHOLE_OBJECT } from "../object-writer.ts";
import { applyDelta } from "./delta.ts";
import { Cursor } from "./varints.ts";

/** No group is larger before compression. */
export const MAX_GROUP: number = LIMITS.group;

/** One object of a group. */
export interface Member {
  /** How many members back its base is. With 0, `data` is its content; otherwise, a delta. */
  back: number;
  data: Buffer;
}

/** Compresses objects together. A delta's base is always in its own group, so a record depends on no other. */
export function encodeGroup(members: readonly Member[], quality: number): Buffer {
  const head: number[] = [];
  pushVarint(head, members.length);
  for (const { back, data } of members) {
    pushVarint(head, back);
    pushVarint(head, data.length);
  }
  const plain = Buffer.concat([Uint8Array.from(head), ...members.map(({ data }) => data)]);
  const params = {
    [constants.BROTLI_PARAM_QUALITY]: quality,
    [constants.BROTLI_PARAM_SIZE_HINT]: plain.length,
    [constants.BROTLI_PARAM_LGWIN]: 20,
  };
  return brotliCompressSync(plain, { params, chunkSize: 64 * 1024 });
}

/** A group, decompressed. */
export class Group {
  readonly bytes: number;
  readonly #members: Member[];

  constructor(record: Buffer) {
    const plain = brotliDecompressSync(record, { maxOutputLength: MAX_GROUP, chunkSize: 64 * 1024 });
    const cursor = new Cursor(plain);
    const heads: [back: number, length: number][] = [];
    for (let left = cursor.varint(); left > 0; left--) heads.push([cursor.varint(), cursor.varint()]);
    this.#members = heads.map(([back, length]) => ({ back, data: cursor.take(length) }));
    this.bytes = plain.length;
  }

  get count(): number {
    return this.#members.length;
  }

  /** Unchecked. It is a copy, which keeps no more of the group in memory. */
  content(number: number): Buffer {
    const content = this.#build(number);
    return this.#members[number]?.back === 0 ? Buffer.from(content) : content;
  }

  #build(number: number): Buffer {
    const member = this.#members[number];
    if (!member) throw new RangeError("the group has no such member");
    if (member.back === 0) return member.data;
    return applyDelta(this.#build(number - member.back), member.data, MAX_WHOLE_OBJECT);
  }
}
