import { splitLines } from "../diff/text.ts";
import type { Region } from "./merge-lines.ts";

const MARKER_LENGTH = 7;
const OPENING = /^(<{7,}) side 1\r?$/m;

/** Writes regions with git's conflict markers. Further sides follow further `=======` lines, so markers never nest. */
export function writeMarkers(regions: readonly Region[]): string {
  return regions.map((region) => (typeof region === "string" ? region : marked(region.sections))).join("");
}

function marked(sections: string[]): string {
  const newline = sections.some((section) => section.endsWith("\r\n")) ? "\r\n" : "\n";
  // Longer than any line of the text that looks like a marker, such as a heading's underline.
  const lookalikes = sections.flatMap((section) => section.match(/^(={7,}(?=\r?$)|>{7,})/gm) ?? []);
  let length = MARKER_LENGTH;
  while (lookalikes.some((line) => line.length === length)) length++;
  const ended = sections.map((section) => (section === "" || section.endsWith("\n") ? section : section + newline));
  const [open, divide, close] = ["<", "=", ">"].map((mark) => mark.repeat(length));
  return `${open} side 1${newline}${ended.join(`${divide}${newline}`)}${close} side ${sections.length}${newline}`;
}

export function hasMarkers(text: string): boolean {
  return OPENING.test(text);
}

/**
 * Reads a text that still has markers, perhaps edited. Markers do not show a conflict's base, so it is taken from
 * `written`, the regions that the text was written from. An opening marker that is never closed is plain text.
 */
export function readMarkers(text: string, written: readonly Region[]): Region[] {
  const originals = written.filter((region) => typeof region !== "string");
  const lines = splitLines(text);
  const regions: Region[] = [];
  for (let at = 0, found = 0; at < lines.length; at++) {
    const length = OPENING.exec(lines[at] ?? "")?.[1]?.length ?? 0;
    let end = length ? at + 1 : lines.length;
    while (end < lines.length && !lines[end]?.startsWith(`${">".repeat(length)} side`)) end++;
    if (end === lines.length) {
      regions.push(lines[at] ?? "");
      continue;
    }
    const sections = lines
      .slice(at + 1, end)
      .join("")
      .split(new RegExp(`(?<=^|\n)={${length}}\r?\n`));
    const original = originals.find((region) =>
      region.sections.some((section) => section !== "" && sections.includes(section)),
    );
    regions.push({ sections, base: (original ?? originals[found])?.base ?? "" });
    found++;
    at = end;
  }
  return regions;
}
