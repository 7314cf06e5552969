import { createHash } from "node:crypto";
import { type Hash, hashOf, LIMITS } from "@respool/model";
import { Chunker } from "./chunker.ts";
import { CHUNKED, type Encoded, packHashes } from "./object-codec.ts";

export const MAX_WHOLE_OBJECT: number = LIMITS.wholeObject;

/** How many pages and chunks an object from elsewhere may have. Empty or tiny ones could make reading it take for ever. */
export function mostPartsOf(size: number): number {
  return 16 + size / LIMITS.bytesPerPart;
}

/** Takes large content piece by piece. */
export interface ObjectWriter {
  /** `bytes` must not be changed afterwards. */
  write(bytes: Buffer): void;
  /** Ends a chunk here, whatever the content says. */
  cut(): void;
  end(): { hash: Hash; size: number };
}

/** Where new objects go. */
export interface Sink {
  has(hash: Hash): boolean;
  encode(content: Buffer): Encoded;
  keep(hash: Hash, encoded: Encoded): void;
}

export function putObject(sink: Sink, content: Buffer): Hash {
  const hash = hashOf(content);
  if (sink.has(hash)) return hash;
  if (content.length <= MAX_WHOLE_OBJECT) sink.keep(hash, sink.encode(content));
  else {
    const writer = objectWriter(sink);
    writer.write(content);
    writer.end();
  }
  return hash;
}

/** An object's name is the hash of its whole content, however it was cut. */
export function objectWriter(sink: Sink): ObjectWriter {
  const [chunker, whole] = [new Chunker(), createHash("sha256")];
  const pages: Hash[] = [];
  let page: Hash[] = [];
  let size = 0;
  let first: Hash | undefined;
  const endPage = (): void => {
    if (page.length > 0) pages.push(putObject(sink, packHashes(page)));
    page = [];
  };
  const add = (chunks: Iterable<Buffer>): void => {
    for (const chunk of chunks) {
      const hash = putObject(sink, chunk);
      first ??= hash;
      // Pages also end by content, one chunk in 64, so an edit rewrites one page.
      if (page.push(hash) === 1024 || hash < "04") endPage();
    }
  };
  return {
    write: (bytes) => {
      whole.update(bytes);
      size += bytes.length;
      add(chunker.write(bytes));
    },
    cut: () => add(chunker.end()),
    end: () => {
      add(chunker.end());
      const hash = whole.digest("hex");
      if (size === 0) putObject(sink, Buffer.alloc(0));
      else if (first !== hash) {
        endPage();
        if (!sink.has(hash)) sink.keep(hash, { encoding: CHUNKED, size, data: packHashes(pages) });
      }
      return { hash, size };
    },
  };
}
