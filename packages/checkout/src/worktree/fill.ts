import {
  chmodSync,
  closeSync,
  constants,
  copyFile,
  lstatSync,
  mkdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { sep } from "node:path";
import { promisify } from "node:util";
import { childPath, type FileEntry, type Hash, type Trees } from "@respool/model";
import { writeFailed } from "../disk.ts";
import { createFile, type Writer } from "../move/stage.ts";

/** Enough copies under way to keep Node's thread pool busy. */
const LANES = 16;
/** A system creates the files of one folder in turn, so a lane takes a run of them, and others work elsewhere. */
const RUN = 64;

const copy = promisify(copyFile);

/** A checkout whose files may be cloned. */
export interface Source {
  dir: string;
  /** Whether the file at `path` is known, by its stat, to hold this content. */
  holds(path: string, hash: Hash): boolean;
}

export interface Written {
  path: string;
  hash: Hash;
  stats: Stats;
}

/** Writes a tree into the empty folder `writer.root`. A file is cloned or copied from `source` if that holds it. */
export async function fill(writer: Writer, trees: Trees, tree: Hash, source: Source | null): Promise<Written[]> {
  const { root, work } = writer;
  const written: Written[] = [];
  const links: [path: string, target: string][] = [];

  function* runsIn(folder: string, node: Hash): Generator<[string, FileEntry][]> {
    let run: [string, FileEntry][] = [];
    for (const [name, child] of trees.children(node)) {
      const path = childPath(folder, name);
      if (child.type === "symlink") links.push([path, child.target]);
      else if (child.type === "file") run.push([path, child]);
      else {
        attempt(path, () => mkdirSync(root + sep + path));
        if (child.type === "tree") yield* runsIn(path, child.hash);
      }
      if (run.length < RUN) continue;
      yield run;
      run = [];
    }
    yield run;
  }

  work.begin("Writing files");
  const runs = runsIn("", tree);
  // A lane that fails closes the generator, which ends the others. All must have stopped before anything is cleaned up.
  const lane = async (): Promise<void> => {
    for (const run of runs) {
      for (const [path, entry] of run) {
        try {
          written.push({ path, hash: entry.hash, stats: await writeFile(writer, source, path, entry) });
        } catch (error) {
          throw writeFailed(path, error);
        }
      }
      await work.advance(run.length);
      work.throwIfCancelled();
    }
  };
  for (const result of await Promise.allSettled(Array.from({ length: LANES }, lane)))
    if (result.status === "rejected") throw result.reason;
  // Symlinks go last, so that nothing is written through one, even where names ignore case.
  for (const [path, target] of links) attempt(path, () => symlinkSync(target, root + sep + path));
  return written;
}

async function writeFile(writer: Writer, source: Source | null, path: string, entry: FileEntry): Promise<Stats> {
  const file = writer.root + sep + path;
  if (!source?.holds(path, entry.hash) || !(await clone(source, path, entry.hash, file)))
    closeSync(await createFile(writer, file, path, entry));
  const stats = lstatSync(file);
  if ((stats.mode & 0o7777) === entry.mode) return stats;
  chmodSync(file, entry.mode);
  return lstatSync(file);
}

/** False, with nothing left behind, if the source failed or changed meanwhile. */
async function clone(source: Source, path: string, hash: Hash, file: string): Promise<boolean> {
  try {
    await copy(source.dir + sep + path, file, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  } catch {
    // A fault of the target's will be met again, and reported, when the file is written from the store.
    return false;
  }
  if (source.holds(path, hash)) return true;
  rmSync(file);
  return false;
}

function attempt(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw writeFailed(path, error);
  }
}
