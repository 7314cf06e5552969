import { lchownSync, type Stats, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { contentAt, type Entry, type Hash, RespoolError, sameContent, type Trees } from "@respool/model";
import { lstatOrNull, statOrNull } from "./disk.ts";

const OVERLAYFS = 0x794c7630;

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
 * The same, with an identity that will last. On overlayfs, as in a container, the first write in a folder of a lower
 * layer copies it up, with a new birth time. A `chown` that changes nothing brings that about now.
 */
export function lastingRoot(dir: string): Stats {
  try {
    if (statfsSync(dir).type === OVERLAYFS) lchownSync(dir, -1, -1);
  } catch {
    // A folder that cannot be written is not copied up either.
  }
  return requireRoot(dir);
}

/**
 * Whether most files of `found` are not in `known`. So a fresh clone is no stranger, and nor is an empty folder.
 * With `strict`, the same path with other content does not count as the same file. Without, a folder that has only
 * grown is no stranger either: most files of `known` are there unchanged, or it had none.
 */
export function isStranger(trees: Trees, known: Hash, found: Hash, strict: boolean): boolean {
  if (known === found) return false;
  if (strict) return isMostlyLacking(trees, found, known, isSameFile);
  return (
    isMostlyLacking(trees, found, known, (other) => other !== null) &&
    isMostlyLacking(trees, known, found, isSameFile, 0)
  );
}

/** Whether the files of `tree` that have no match in `other` outnumber the rest by `margin`. False if it has none. */
function isMostlyLacking(
  trees: Trees,
  tree: Hash,
  other: Hash,
  matches: (theirs: Entry | null, ours: Entry) => boolean,
  margin = 1,
): boolean {
  let [lacking, matching] = [0, 0];
  for (const [path, entry] of trees.entries(tree)) {
    if (!contentAt(entry)) continue;
    if (matches(trees.entry(other, path), entry)) matching++;
    else lacking++;
  }
  return lacking > 0 && lacking - matching >= margin;
}

/** The same bytes under another umask are the same file. */
function isSameFile(one: Entry | null, other: Entry): boolean {
  return one?.type === "file" && other.type === "file" ? one.hash === other.hash : sameContent(one, other);
}

export function replaced(dir: string, why: string): RespoolError {
  const hint =
    "Nothing was recorded or changed. If it is another project, run `respool init` in it. To go on with the same " +
    "sessions, run `respool relocate` in the folder that they belong to, be it this one or the old one in a new place.";
  return new RespoolError("FOLDER_REPLACED", `${dir} is not the folder that was recorded there, ${why}.`, hint);
}
