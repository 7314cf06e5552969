import { decode } from "./decode.ts";
import { type Row, Splitter } from "./splitter.ts";

/** A transcript's bytes. It is read several times, and must give the same bytes each time. */
export type Source = () => AsyncIterable<Buffer>;

/** One reading of a source. */
export class Rows implements AsyncIterable<Row> {
  readonly splitter = new Splitter();
  /** Whether some bytes were not text. */
  isGarbled = false;
  readonly #source: Source;

  constructor(source: Source) {
    this.#source = source;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Row> {
    const onInvalid = (): void => {
      this.isGarbled = true;
    };
    for await (const text of decode(this.#source(), onInvalid)) yield* this.splitter.write(text);
    this.splitter.end();
  }
}
