import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { sep } from "node:path";
import { childPath, type FileEntry, type Hash, type Trees } from "@respool/model";
import { writeFailed } from "../disk.ts";
import { createFile, type Writer } from "../move/stage.ts";

/** A smaller file is copied sooner than a thread can be handed the job. A larger one must not hold up other sessions. */
const MAX_COPIED_INLINE = 1024 * 1024;
const CLONE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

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
  const fillFolder = async (folder: string, node: Hash): Promise<void> => {
    for (const [name, child] of trees.children(node)) {
      const path = childPath(folder, name);
      try {
        if (child.type === "symlink") links.push([path, child.target]);
        else if (child.type !== "file") mkdirSync(root + sep + path);
        else written.push({ path, hash: child.hash, stats: await writeFile(writer, source, path, child) });
      } catch (error) {
        throw writeFailed(path, error);
      }
      await (child.type === "tree" ? fillFolder(path, child.hash) : work.advance());
    }
  };

  work.begin("Writing files");
  await fillFolder("", tree);
  // Symlinks go last, so that nothing is written through one, even where names ignore case.
  for (const [path, target] of links) {
    try {
      symlinkSync(target, root + sep + path);
    } catch (error) {
      throw writeFailed(path, error);
    }
  }
  work.throwIfCancelled();
  return written;
}

async function writeFile(writer: Writer, source: Source | null, path: string, entry: FileEntry): Promise<Stats> {
  const file = writer.root + sep + path;
  if (!source?.holds(path, entry.hash) || !(await clone(source, path, entry, file)))
    closeSync(await createFile(writer, file, path, entry));
  const stats = lstatSync(file);
  if ((stats.mode & 0o7777) === entry.mode) return stats;
  chmodSync(file, entry.mode);
  return lstatSync(file);
}

/** False, with nothing left behind, if the source failed or changed meanwhile. */
async function clone(source: Source, path: string, { hash, size }: FileEntry, file: string): Promise<boolean> {
  try {
    if (size <= MAX_COPIED_INLINE) copyFileSync(source.dir + sep + path, file, CLONE);
    else await copyFile(source.dir + sep + path, file, CLONE);
  } catch {
    // A fault of the target's will be met again, and reported, when the file is written from the store.
    return false;
  }
  if (source.holds(path, hash)) return true;
  rmSync(file);
  return false;
}
