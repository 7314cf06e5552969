import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { absenceOf, type Entry, type Hash, sameContent, type Version } from "@respool/model";
import type { Store, Work } from "@respool/store";
import { type FileChange, gitMode } from "./fast-import.ts";
import type { Git } from "./git.ts";
import type { Target } from "./target.ts";

const SUBMODULE = "160000";

interface Tracked {
  mode: string;
  id: string;
  size: number;
}

/** How a session's first files differ from the commit at which it began. */
export interface Base {
  changes: FileChange[];
  submodules: Set<string>;
  /** Tracked files that the checkout does not capture. They stay as the commit has them. */
  uncaptured: string[];
}

/**
 * Compares the tree `start` with the base commit. `present` is the tree of the folder as it is now: a file that has not
 * changed since `start`, and that git's index vouches for, is not read.
 */
export async function compareWithBase(
  { git, target, store, work }: { git: Git; target: Target; store: Store; work: Work },
  start: Hash,
  present: Hash,
): Promise<Base> {
  const { trees, objects } = store;
  const { tracked, vouched, sparse } = await readBase(git, target.base);
  const submodules = new Set([...tracked].flatMap(([path, { mode }]) => (mode === SUBMODULE ? [path] : [])));
  const isSame = async (path: string, version: Version, { mode, id, size }: Tracked): Promise<boolean> => {
    const length = version.type === "file" ? version.size : Buffer.byteLength(version.target);
    if (mode !== gitMode(version) || size !== length) return false;
    if (vouched.has(path) && sameContent(version, trees.entry(present, path))) return true;
    if (absenceOf(objects, version)) return false;
    const hash = createHash(target.algorithm).update(`blob ${length}\0`);
    for (const piece of version.type === "file" ? objects.stream(version.hash) : [version.target]) {
      hash.update(piece);
      await work.advance(0, piece.length);
    }
    return hash.digest("hex") === id;
  };

  const changes: FileChange[] = [];
  work.begin("Comparing with git");
  for (const [path, entry] of trees.entries(start)) {
    if (entry.type === "folder") continue;
    const known = tracked.get(path);
    tracked.delete(path);
    if (!known || !(await isSame(path, entry, known))) changes.push({ path, version: entry });
    await work.advance();
  }
  const uncaptured: string[] = [];
  for (const path of tracked.keys()) {
    if (submodules.has(path)) continue;
    if (sparse.has(path) || isLeftAlone(join(git.dir, path), trees.entry(present, path))) uncaptured.push(path);
    else changes.push({ path, version: null });
  }
  return { changes, submodules, uncaptured };
}

/** Paths are from the checkout's top, since git lists only what is under its working directory. */
async function readBase(
  git: Git,
  base: string | null,
): Promise<{ tracked: Map<string, Tracked>; vouched: Set<string>; sparse: Set<string> }> {
  const tracked = new Map<string, Tracked>();
  if (base === null) return { tracked, vouched: new Set(), sparse: new Set() };
  for (const record of await git.records(["ls-tree", "-r", "-l", "-z", base])) {
    const tab = record.indexOf("\t");
    const [mode = "", , id = "", size] = record.slice(0, tab).split(/ +/);
    tracked.set(record.slice(tab + 1), { mode, id, size: Number(size) });
  }
  const index = await git.records(["ls-files", "-v", "-z"]);
  const tagged = (tag: RegExp): Set<string> => new Set(index.flatMap((one) => (tag.test(one) ? [one.slice(2)] : [])));
  // Only `H` marks an entry that git compares with the disk.
  const vouched = tagged(/^H/);
  const differing = ["diff-index", "--name-only", "--relative", "--ignore-submodules", "-z", base, "--"];
  for (const path of await git.records(differing)) vouched.delete(path);
  return { tracked, vouched, sparse: tagged(/^s/i) };
}

/** On disk but not in the tree: ignored or skipped, which is not the same as deleted. */
function isLeftAlone(file: string, captured: Entry | null): boolean {
  try {
    return captured === null && !lstatSync(file).isDirectory();
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EACCES";
  }
}
