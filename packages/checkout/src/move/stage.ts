import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsync,
  openSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type FileEntry, foldersOf, MissingObject } from "@respool/model";
import type { ObjectStore, Work } from "@respool/store";
import { isAbsence, writeFailed } from "../disk.ts";
import { type Intent, isVersion, Parents, type Step } from "./step.ts";

/** The file system commits syncs that overlap together. */
const SYNCS_AT_ONCE = 32;

const fsyncAsync = promisify(fsync);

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

/** Syncs and closes open files, a batch at a time. */
export class Syncs {
  #batch: Promise<unknown>[] = [];

  async add(path: string, fd: number): Promise<void> {
    const synced = fsyncAsync(fd).finally(() => closeSync(fd));
    if (this.#batch.push(synced.catch((error: unknown) => writeFailed(path, error))) >= SYNCS_AT_ONCE)
      await this.finish();
  }

  async finish(): Promise<void> {
    const failure = (await Promise.all(this.#batch.splice(0))).find((result) => result !== undefined);
    if (failure) throw failure;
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
    await writer.work.advance();
    if (!isVersion(after)) continue;
    try {
      const file = join(writer.root, parents.nearest(path), `.respool-${id}-${staged.size}.tmp`);
      staged.set(path, file);
      if (after.type === "symlink") symlinkSync(after.target, file);
      else {
        const fd = await createFile(writer, file, path, after);
        if (checked) keepOwner(fd, checked.stats);
        await syncs.add(path, fd);
      }
    } catch (error) {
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
export function unstage(root: string, { id, steps }: Intent): void {
  const parents = new Parents(root);
  for (const folder of new Set(["", ...steps.flatMap(({ path }) => [...foldersOf(path)])])) {
    try {
      const names = parents.reach(`${folder}/`) ? readdirSync(join(root, folder)) : [];
      for (const name of names)
        if (name.startsWith(`.respool-${id}-`)) rmSync(join(root, folder, name), { force: true });
    } catch (error) {
      if (!isAbsence(error)) throw writeFailed(folder, error);
    }
  }
}
