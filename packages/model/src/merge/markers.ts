import { splitLines } from "../diff/text.ts";
import { blocksOf, type Region } from "./merge-lines.ts";

const MARKER_LENGTH = 7;
const OPENINGS = /(?<=^|\n)<{7,}(?= side 1\r?\n)/g;
const DIVIDERS = /(?<=^|\n)(={7,}(?=\r?(\n|$))|>{7,})/g;

/**
 * Writes regions with git's conflict markers. Further sides follow further `=======` lines, so markers never nest.
 * Markers grow until no line of the text, such as a heading's underline or a quoted conflict, can pass for one.
 */
export function writeMarkers(regions: readonly Region[]): string {
  const parts = regions.flat();
  const taken = new Set(blocksOf(regions).flatMap((block) => block.join("\n").match(DIVIDERS) ?? []));
  let length = Math.max(MARKER_LENGTH, markerLength(`${parts.join("\n")}\n`) + 1);
  while (taken.has("=".repeat(length)) || taken.has(">".repeat(length))) length++;
  const [open, divide, close] = ["<", "=", ">"].map((mark) => mark.repeat(length));
  const newline = /^[^\n]*\r\n/.test(parts.find((text) => text.includes("\n")) ?? "") ? "\r\n" : "\n";

  let text = "";
  for (const region of regions) {
    if (typeof region === "string") text += region;
    else {
      const sections = region.map((part) => (part === "" || part.endsWith("\n") ? part : part + newline));
      text += `${open} side 1${newline}${sections.join(divide + newline)}${close} side ${region.length}${newline}`;
    }
  }
  return text;
}

/** The length of a text's markers, or 0 if it has none. Shorter ones are part of the text. */
export function markerLength(text: string): number {
  return (text.match(OPENINGS) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
}

export function hasMarkers(text: string): boolean {
  return markerLength(text) > 0;
}

/** Reads a text that has markers, perhaps edited. Markers that do not make a whole block are plain text. */
export function readMarkers(text: string): Region[] {
  const length = markerLength(text);
  if (length === 0) return [text];
  const [open, close] = [`${"<".repeat(length)} side 1`, `${">".repeat(length)} side`];
  const divider = new RegExp(`(?<=^|\n)={${length}}\r?\n`);
  const lines = splitLines(text);
  const regions: Region[] = [];
  let [done, opened] = [0, -1];
  for (const [at, line] of lines.entries()) {
    if (line.trimEnd() === open) opened = at;
    else if (opened >= 0 && line.startsWith(close)) {
      const inside = lines.slice(opened + 1, at).join("");
      const sections = inside.split(divider);
      if (sections.length > 1) {
        regions.push(lines.slice(done, opened).join(""), sections);
        done = at + 1;
      }
      opened = -1;
    }
  }
  return [...regions, lines.slice(done).join("")];
}
