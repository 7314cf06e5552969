import { isBinary } from "../diff/text.ts";
import { absenceOf } from "../files/absent.ts";
import type { Entry, FileEntry, Version } from "../files/entry.ts";
import { hashOf, type Objects } from "../objects.ts";

/** A larger or longer file is treated as binary, which bounds a merge's memory. */
const MAX_TEXT_SIZE = 32 * 1024 * 1024;
const MAX_LINES = 1_000_000;

/** What stands at a path once folders are set aside: a file, a symlink, or nothing. */
export type Content = Exclude<Entry, { type: "folder" }> | null;

export function contentAt(entry: Entry | null): Content {
  return entry?.type === "folder" ? null : entry;
}

export function withoutConflict(content: Content): Version | null {
  if (!content?.conflict) return content;
  const { conflict: _, ...version } = content;
  return version;
}

/** A file's bytes as Latin-1, if it can be merged by line. No file is the empty text, and absent content is not text. */
export function textAt(objects: Objects, version: Version | null): string | undefined {
  if (version === null) return "";
  if (version.type !== "file" || version.size > MAX_TEXT_SIZE || absenceOf(objects, version)) return undefined;
  const bytes = objects.get(version.hash);
  return isBinary(bytes) || hasTooManyLines(bytes) ? undefined : bytes.toString("latin1");
}

function hasTooManyLines(bytes: Buffer): boolean {
  if (bytes.length <= MAX_LINES) return false;
  let lines = 0;
  for (let at = bytes.indexOf(10); at >= 0 && lines <= MAX_LINES; at = bytes.indexOf(10, at + 1)) lines++;
  return lines > MAX_LINES;
}

/** The text of each version, unless one is not text. */
export function textsAt(objects: Objects, versions: readonly (Version | null)[]): string[] | undefined {
  const texts = versions.map((version) => textAt(objects, version));
  return texts.every((text) => text !== undefined) ? texts : undefined;
}

export function fileOf(objects: Objects, text: string, mode: number): FileEntry {
  return { type: "file", hash: objects.put(Buffer.from(text, "latin1")), size: text.length, mode };
}

/** Equal for versions that hold the same bytes, whatever their modes. It sorts a deletion last. */
export function contentKey(version: Version | null): string {
  return version === null ? "~" : version.type === "file" ? version.hash : hashOf(`symlink ${version.target}`);
}

export function sameBytes(a: Version | null, b: Version | null): boolean {
  return contentKey(a) === contentKey(b);
}

export function withMode<T extends Content>(content: T, mode: number): T {
  return content?.type === "file" ? { ...content, mode } : content;
}

/** Each permission bit merges by itself, so modes never conflict. */
export function mergeModes(base: Content, ours: Content, theirs: Content): number {
  const [was = 0, mine, yours] = [base, ours, theirs].map((file) => (file?.type === "file" ? file.mode : undefined));
  if (mine === undefined || yours === undefined) return mine ?? yours ?? was;
  return was ^ ((was ^ mine) | (was ^ yours));
}
