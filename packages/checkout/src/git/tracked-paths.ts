import { dirname, join } from "node:path";
import { readOrEmpty } from "../disk.ts";
import { readBitmap } from "./bitmap.ts";

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const EXTENDED_FLAG = 0x4000;

/** The paths in a git index (versions 2 to 4, whole or split), sorted, as Latin-1 so that they compare by byte. */
export function readTrackedPaths(file: string, hashBytes: number): string[] {
  const index = readOrEmpty(file);
  if (index.length < HEADER_BYTES || index.toString("latin1", 0, 4) !== "DIRC") return [];
  const version = index.readUInt32BE(4);
  const paths: string[] = [];
  let at = HEADER_BYTES;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + STAT_BYTES + hashBytes;
    if (flagsAt + 2 > index.length) return paths;
    let start = flagsAt + (index.readUInt16BE(flagsAt) & EXTENDED_FLAG ? 4 : 2);
    let shared = "";
    if (version === 4) {
      // A path is stored as how many bytes to drop from the one before, and what to add.
      let dropped = -1;
      for (let byte = 0x80; byte & 0x80; dropped = ((dropped + 1) << 7) | (byte & 0x7f)) byte = index[start++] ?? 0;
      const previous = paths.at(-1) ?? "";
      shared = previous.slice(0, previous.length - dropped);
    }
    const end = index.indexOf(0, start);
    if (end < 0) return paths;
    paths.push(shared + index.toString("latin1", start, end));
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }

  for (; at + 8 + hashBytes <= index.length; at += 8 + index.readUInt32BE(at + 4)) {
    if (index.toString("latin1", at, at + 4) !== "link") continue;
    const shared = join(dirname(file), `sharedindex.${index.toString("hex", at + 8, at + 8 + hashBytes)}`);
    if (shared === file) break;
    const isDeleted = readBitmap(index.subarray(at + 8 + hashBytes, at + 8 + index.readUInt32BE(at + 4)));
    const kept = readTrackedPaths(shared, hashBytes).filter((_, position) => !isDeleted(position));
    // An entry that only updates a shared one has no name.
    return [...paths.filter((path) => path !== ""), ...kept].sort();
  }
  return paths;
}

/** Whether `path`, or anything under it, is among the sorted `paths`. */
export function includesPath(paths: readonly string[], path: string): boolean {
  const bytes = Buffer.from(path).toString("latin1");
  return firstFrom(paths, bytes) === bytes || (firstFrom(paths, `${bytes}/`)?.startsWith(`${bytes}/`) ?? false);
}

function firstFrom(paths: readonly string[], least: string): string | undefined {
  let [low, high] = [0, paths.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((paths[middle] as string) < least) low = middle + 1;
    else high = middle;
  }
  return paths[low];
}
