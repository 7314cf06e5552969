/** Reads the numbers and runs of Automerge's binary formats, and throws rather than pass the end. */
export class Bytes {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get left(): number {
    return this.#bytes.length - this.#at;
  }

  byte(): number {
    const byte = this.#bytes[this.#at++];
    if (byte === undefined) throw new TypeError("it is cut short");
    return byte;
  }

  /** LEB128. One beyond 2^53 loses precision, and is still over any limit. */
  number(isSigned = false): number {
    for (let value = 0, scale = 1; scale < 2 ** 70; ) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      scale *= 128;
      if (byte >= 128) continue;
      if (!isSigned || byte < 64) return value;
      return scale > 2 ** 53 ? Number.NEGATIVE_INFINITY : value - scale;
    }
    throw new TypeError("a number is too long");
  }

  take(length: number): Uint8Array {
    if (length > this.left) throw new TypeError("it is cut short");
    this.#at += length;
    return this.#bytes.subarray(this.#at - length, this.#at);
  }
}
