/** Reads numbers and runs of bytes, and throws rather than pass the end. */
export class Cursor {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get isAtEnd(): boolean {
    return this.#at === this.#bytes.length;
  }

  varint(): number {
    for (let value = 0, shift = 0; shift < 28; shift += 7) {
      const byte = this.#bytes.readUInt8(this.#at++);
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
    throw new RangeError("a number is too long");
  }

  take(length: number): Buffer {
    const start = this.#at;
    this.#at += length;
    return within(this.#bytes, start, length);
  }
}

export function within(bytes: Buffer, start: number, length: number): Buffer {
  if (start + length > bytes.length) throw new RangeError("a run passes the end");
  return bytes.subarray(start, start + length);
}
