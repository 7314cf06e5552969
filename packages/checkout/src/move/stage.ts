import { closeSync, fchmodSync, fchownSync, openSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type FileEntry, foldersOf, MissingObject } from "@respool/model";
import type { ObjectStore, Work } from "@respool/store";
import { isAbsence, writeFailed } from "../disk.ts";
import { type Intent, isVersion, Parents, type Step } from "./step.ts";
import { Syncs } from "./syncs.ts";

export interface Writer {
  root: string;
  objects: ObjectStore;
  work: Work;
}

export function isStagedName(name: string): boolean {
  return name.startsWith(".respool-") && /^\.respool-[0-9a-f]{16}-\d+\.tmp$/.test(name);
}

/** Creates `file` with an entry's bytes and mode, and gives it still open. */
export async function createFile(
  { objects, work }: Writer,
  file: string,
  path: string,
  entry: FileEntry,
): Promise<number> {
  const fd = openSync(file, "wx", 0o600);
  try {
    for (const piece of objects.stream(entry.hash)) {
      writeFileSync(fd, piece);
      await work.advance(0, piece.length);
    }
    fchmodSync(fd, entry.mode);
    return fd;
  } catch (error) {
    closeSync(fd);
    throw error instanceof MissingObject ? new MissingObject(error.hash, path) : error;
  }
}

/**
 * Writes all new content durably under temporary names, beside where it will go, so that a full disk or a damaged
 * object is met before anything is touched. Gives the staged file of each path.
 */
export async function stage(writer: Writer, id: string, steps: readonly Step[]): Promise<Map<string, string>> {
  const staged = new Map<string, string>();
  const [parents, syncs] = [new Parents(writer.root), new Syncs()];
  for (const { path, after, checked } of steps) {
    try {
      await writer.work.advance();
      if (!isVersion(after)) continue;
      const file = join(writer.root, parents.nearest(path), `.respool-${id}-${staged.size}.tmp`);
      staged.set(path, file);
      if (after.type === "symlink") symlinkSync(after.target, file);
      else {
        const fd = await createFile(writer, file, path, after);
        if (checked) keepOwner(fd, checked.stats);
        await syncs.add(path, fd, after.size);
      }
    } catch (error) {
      syncs.abandon();
      throw writeFailed(path, error);
    }
  }
  await syncs.finish();
  return staged;
}

/** A daemon that runs as root, as in a container, should not take the user's files over. */
function keepOwner(fd: number, { uid, gid }: { uid: number; gid: number }): void {
  try {
    if (process.getuid?.() === 0) fchownSync(fd, uid, gid);
  } catch {
    // The file system has no owners.
  }
}

/** Removes whatever a move had staged. */
export function unstage(root: string, intent: Intent): void {
  for (const folder of foldersTouched(root, intent)) {
    try {
      for (const name of readdirSync(join(root, folder)))
        if (name.startsWith(`.respool-${intent.id}-`)) rmSync(join(root, folder, name), { force: true });
    } catch (error) {
      if (!isAbsence(error)) throw writeFailed(folder, error);
    }
  }
}

/** The real folders in which a move may have changed a name. */
export function foldersTouched(root: string, { steps }: Intent): string[] {
  const parents = new Parents(root);
  const folders = new Set(["", ...steps.flatMap(({ path }) => [...foldersOf(path)])]);
  return [...folders].filter((folder) => {
    try {
      return parents.reach(`${folder}/`);
    } catch (error) {
      throw writeFailed(folder, error);
    }
  });
}
