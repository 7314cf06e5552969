/** The first line of a file that must not merge by line. */
export const BINARY = "\0";

export function isMarker(line: string): boolean {
  return /^[<=>]{7}/.test(line);
}

export function linesOf({ text }: { text: string }): string[] {
  return text.split("\n").slice(0, -1);
}

export function textOf(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}
