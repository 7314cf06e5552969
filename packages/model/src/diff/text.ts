import { isUtf8 } from "node:buffer";

/** As git judges it: a NUL byte near the start. */
export function isBinary(content: Buffer): boolean {
  return content.subarray(0, 8000).includes(0);
}

/** The content as a string, if that loses nothing. */
export function asText(content: Buffer): string | undefined {
  return isUtf8(content) && !content.includes(0) ? content.toString() : undefined;
}

/** Lines with their endings, so that joining them gives the text back. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}
