import { StringDecoder } from "node:string_decoder";

const REPLACEMENT = "\ufffd";

/** A file's text, piece by piece. JSON starts in ASCII, so the first two bytes tell UTF-16 from UTF-8, BOM or not. */
export async function* decode(bytes: AsyncIterable<Buffer>, onInvalid: () => void): AsyncGenerator<string> {
  let write: ((chunk: Buffer) => string) | undefined;
  for await (const chunk of bytes) {
    write ??= decoderFor(chunk);
    const text = write(chunk);
    // The first character may have begun in the chunk before.
    if (text.includes(REPLACEMENT, 1) && !chunk.includes(REPLACEMENT)) onInvalid();
    yield text;
  }
}

function decoderFor([first, second]: Buffer): (chunk: Buffer) => string {
  const isLittle = first === 0xff ? second === 0xfe : first !== 0 && second === 0;
  const isBig = first === 0xfe ? second === 0xff : first === 0 && second !== 0;
  if (isLittle || isBig) {
    const decoder = new TextDecoder(isBig ? "utf-16be" : "utf-16le");
    return (chunk) => decoder.decode(chunk, { stream: true });
  }
  // Several times faster than a streaming `TextDecoder`.
  const decoder = new StringDecoder("utf8");
  return (chunk) => decoder.write(chunk);
}
