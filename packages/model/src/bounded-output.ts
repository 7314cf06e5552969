/** Keeps the start and the end of output of any length. */
export class BoundedOutput {
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);
  #size = 0;
  readonly #endSize: number;

  /** `endSize` is the bytes kept from each end. */
  constructor(endSize: number = 16 * 1024) {
    this.#endSize = endSize;
  }

  add(chunk: Buffer): void {
    const room = this.#endSize - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    this.#tail = Buffer.concat([this.#tail, chunk.subarray(room).subarray(-this.#endSize)]).subarray(-this.#endSize);
    this.#size += chunk.length;
  }

  text(): string {
    const dropped = this.#size - this.#head.length - this.#tail.length;
    if (dropped === 0) return Buffer.concat([this.#head, this.#tail]).toString();
    // A cut may fall inside a character.
    const head = this.#head.toString().replace(/\ufffd$/, "");
    const tail = this.#tail.toString().replace(/^\ufffd{1,3}/, "");
    return `${head}\n[${dropped.toLocaleString("en-US")} bytes left out]\n${tail}`;
  }
}
