import type { Stats } from "node:fs";
import { tmpdir } from "node:os";
import { contentAt, type Hash, RespoolError, sameContent, type Trees } from "@respool/model";
import { lstatOrNull, statOrNull } from "./disk.ts";

let knowsBirths: boolean | undefined;

/**
 * Tells a folder from any that takes its path later, and stays the same when it is renamed. Device numbers change
 * from one boot to the next, so it has none.
 */
export function identityOf({ ino, birthtimeMs }: Stats): string {
  // Where the system gives no birth times, Node puts the time of the last change in their place.
  knowsBirths ??= ["/", tmpdir(), process.execPath].map(statOrNull).some((at) => at?.birthtimeMs !== at?.ctimeMs);
  return `${ino} ${knowsBirths ? birthtimeMs : 0}`;
}

/** The identity of the folder at `dir`, if there is one that can be looked at. */
export function identityAt(dir: string): string | undefined {
  const stats = statOrNull(dir);
  return stats?.isDirectory() ? identityOf(stats) : undefined;
}

export function isSameFolder(one: Stats, other: Stats | undefined): boolean {
  return one.dev === other?.dev && identityOf(one) === identityOf(other);
}

/** The stat of a checkout's folder. A symlink there is never followed. */
export function requireRoot(dir: string): Stats {
  const stats = lstatOrNull(dir);
  if (stats?.isDirectory()) return stats;
  const state = !stats ? "is gone" : stats.isSymbolicLink() ? "is now a symlink" : "is now a file";
  const hint =
    "If you moved it, run `respool relocate` in its new place. If it was deleted, make an empty folder there and " +
    "run `respool rewind HEAD` in it to bring its files back.";
  throw new RespoolError("FOLDER_MISSING", `The checkout's folder, ${dir}, ${state}.`, hint);
}

/**
 * Whether most files of `found` are not in `known`. So a fresh clone is no stranger, and nor is an empty folder.
 * With `strict`, the same path with other content does not count as the same file.
 */
export function isStranger(trees: Trees, known: Hash, found: Hash, strict: boolean): boolean {
  if (known === found) return false;
  let lead = 0;
  for (const [path, entry] of trees.entries(found)) {
    if (!contentAt(entry)) continue;
    const was = trees.entry(known, path);
    // The same bytes under another umask are the same file.
    const isSame = was?.type === "file" && entry.type === "file" ? was.hash === entry.hash : sameContent(was, entry);
    lead += (strict ? isSame : was !== null) ? -1 : 1;
  }
  return lead > 0;
}

export function replaced(dir: string, why: string): RespoolError {
  const hint =
    "Nothing was recorded or changed. If it is another project, run `respool init` in it. To go on with the same " +
    "sessions, run `respool relocate` in the folder that they belong to, be it this one or the old one in a new place.";
  return new RespoolError("FOLDER_REPLACED", `${dir} is not the folder that was recorded there, ${why}.`, hint);
}
