import { createHash } from "node:crypto";
import { absenceOf } from "../files/absent.ts";
import type { Change, Entry, Version } from "../files/entry.ts";
import { ABSENCE_WORDS, type Absence, type Objects } from "../objects.ts";
import { UNSAFE } from "../unsafe-text.ts";
import { binaryLiteral } from "./binary-patch.ts";
import { diffLines, type Hunk } from "./line-diff.ts";
import { asText, splitLines } from "./text.ts";

const CONTEXT_LINES = 3;
const QUOTED = new RegExp(`["\\\\\\t]|${UNSAFE.source}`, "gu");
const NO_CONTENT = Buffer.alloc(0);

export interface FileDiff {
  /** Empty where git has no way to say it: an empty folder, or a mode bit other than the executable one. */
  patch: string;
  binary: boolean;
  insertions: number;
  deletions: number;
  /** Set if a side cannot be read. The patch is then one line that says so, which `git apply` passes over. */
  absent?: Absence;
}

/** One change as a patch that `git apply` accepts. Content that is not UTF-8 text goes as a binary patch. */
export function formatChange(objects: Objects, { path, ...change }: Change, withPatch = true): FileDiff {
  const [before, after] = [versionOf(change.before), versionOf(change.after)];
  const absent = absenceOf(objects, after) ?? absenceOf(objects, before);
  if (absent) {
    const patch = withPatch ? `# ${quotePath(path)} differs, but its content ${ABSENCE_WORDS[absent]}.\n` : "";
    return { patch, binary: false, insertions: 0, deletions: 0, absent };
  }
  if (before && after && before.type !== after.type) {
    const removal = formatChange(objects, { path, before, after: null }, withPatch);
    const addition = formatChange(objects, { path, before: null, after }, withPatch);
    const binary = removal.binary || addition.binary;
    return { ...addition, patch: removal.patch + addition.patch, binary, deletions: removal.deletions };
  }

  const [old, now] = [contentOf(objects, before), contentOf(objects, after)];
  const [oldText, newText] = [asText(old), asText(now)];
  const binary = oldText === undefined || newText === undefined;
  const [from, to] = binary ? [[], []] : [splitLines(oldText), splitLines(newText)];
  const hunks = diffLines(from, to);
  const counts = {
    binary,
    insertions: hunks.reduce((sum, hunk) => sum + hunk.toEnd - hunk.toStart, 0),
    deletions: hunks.reduce((sum, hunk) => sum + hunk.fromEnd - hunk.fromStart, 0),
  };
  const [oldMode, newMode] = [gitMode(before), gitMode(after)];
  const sameBytes = old.equals(now);
  if (!withPatch || (sameBytes && oldMode === newMode)) return { ...counts, patch: "" };

  let patch = `diff --git ${quotePath(`a/${path}`)} ${quotePath(`b/${path}`)}\n`;
  if (!before) patch += `new file mode ${newMode}\n`;
  else if (!after) patch += `deleted file mode ${oldMode}\n`;
  else if (oldMode !== newMode) patch += `old mode ${oldMode}\nnew mode ${newMode}\n`;
  if (sameBytes && before && after) return { ...counts, patch };

  // `git apply` checks a binary patch against the full ids.
  const ids = [blobId(before && old), blobId(after && now)].map((id) => (binary ? id : id.slice(0, 7)));
  patch += `index ${ids.join("..")}${oldMode === newMode ? ` ${newMode}` : ""}\n`;
  if (binary) patch += `GIT binary patch\n${binaryLiteral(now)}${binaryLiteral(old)}`;
  else if (hunks.length > 0) {
    patch += `--- ${fileLabel(before, `a/${path}`)}\n+++ ${fileLabel(after, `b/${path}`)}\n${formatHunks(from, to, hunks)}`;
  }
  return { ...counts, patch };
}

function versionOf(entry: Entry | null): Version | null {
  return entry?.type === "folder" ? null : entry;
}

/** A symlink's content is its target, as in git. */
export function contentOf(objects: Objects, version: Version | null): Buffer {
  if (!version) return NO_CONTENT;
  return version.type === "file" ? objects.get(version.hash) : Buffer.from(version.target);
}

function gitMode(version: Version | null): string | null {
  if (!version) return null;
  return version.type === "symlink" ? "120000" : version.mode & 0o100 ? "100755" : "100644";
}

function blobId(content: Buffer | null): string {
  return content ? createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex") : "0".repeat(40);
}

function fileLabel(version: Version | null, path: string): string {
  return version ? quotePath(path) + (path.includes(" ") ? "\t" : "") : "/dev/null";
}

/** C-style quoting, so that no name can pass for a header line or a terminal escape. */
function quotePath(path: string): string {
  const escaped = path.replace(QUOTED, (character) =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
  return escaped === path ? path : `"${escaped}"`;
}

function formatHunks(from: string[], to: string[], hunks: Hunk[]): string {
  const groups: { first: Hunk; last: Hunk; text: string }[] = [];
  for (const hunk of hunks) {
    const text = marked("-", from, hunk.fromStart, hunk.fromEnd) + marked("+", to, hunk.toStart, hunk.toEnd);
    const group = groups.at(-1);
    if (group && hunk.fromStart - group.last.fromEnd <= 2 * CONTEXT_LINES) {
      group.text += marked(" ", from, group.last.fromEnd, hunk.fromStart) + text;
      group.last = hunk;
    } else groups.push({ first: hunk, last: hunk, text });
  }
  return groups
    .map(({ first, last, text }) => {
      const lead = Math.min(CONTEXT_LINES, first.fromStart);
      const trail = Math.min(CONTEXT_LINES, from.length - last.fromEnd);
      const old = range(first.fromStart - lead, last.fromEnd + trail);
      const now = range(first.toStart - lead, last.toEnd + trail);
      const leading = marked(" ", from, first.fromStart - lead, first.fromStart);
      return `@@ -${old} +${now} @@\n${leading}${text}${marked(" ", from, last.fromEnd, last.fromEnd + trail)}`;
    })
    .join("");
}

function range(start: number, end: number): string {
  return end - start === 1 ? `${end}` : `${end === start ? start : start + 1},${end - start}`;
}

function marked(mark: string, lines: string[], start: number, end: number): string {
  return lines
    .slice(start, end)
    .map((line) => (line.endsWith("\n") ? mark + line : `${mark}${line}\n\\ No newline at end of file\n`))
    .join("");
}
