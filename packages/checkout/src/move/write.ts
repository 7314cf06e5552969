import { mkdirSync, openSync, readdirSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { compareText, foldersOf, parentPath, systemCode } from "@respool/model";
import { isAbsence, lstatOrNull, writeFailed } from "../disk.ts";
import { folded, Spellings } from "../spelling.ts";
import { requireUnchanged } from "./last-look.ts";
import { replaceFile } from "./replace.ts";
import { stage, type Writer } from "./stage.ts";
import { isVersion, Parents, type Step } from "./step.ts";
import { Syncs } from "./syncs.ts";

/** Takes checked steps, and returns once they are durable. On an error some may have been taken; `rollBack` undoes those. */
export async function writeSteps(writer: Writer, id: string, steps: readonly Step[]): Promise<void> {
  const { root, work } = writer;
  work.begin("Writing files", steps.length);
  const staged = await stage(writer, id, steps);
  work.throwIfCancelled();

  /** Folders whose list of names changed. */
  const touched = new Set<string>();
  const attempt = async (path: string, action: (file: string) => void): Promise<void> => {
    try {
      action(join(root, path));
    } catch (error) {
      throw writeFailed(path, error);
    }
    touched.add(parentPath(path));
    await work.advance(0);
  };

  for (const step of steps) {
    if (!isVersion(step.before) || isVersion(step.after)) continue;
    await attempt(step.path, (file) => {
      requireUnchanged(file, step);
      unlinkSync(file);
    });
  }
  const parents = new Parents(root);
  const needed = neededPaths(steps.some(({ after }) => after === null) ? steps : []);
  const byFolded = new Map([...needed].map((path) => [folded(path), path]));
  for (const folder of leftBehind(steps, needed)) {
    if (!parents.reach(folder)) continue;
    await attempt(folder, (dir) => {
      removeIfEmpty(dir);
      // Where a disk ignores case, a folder whose name changes only in case would stay, under its old spelling.
      const respelt = byFolded.get(folded(folder));
      if (respelt && lstatOrNull(dir) && new Spellings(root).isMisspelt(respelt)) renameSync(dir, join(root, respelt));
    });
  }

  const ready = new Set<string>();
  for (const step of steps) {
    if (step.after === null) continue;
    const file = staged.get(step.path);
    for (const folder of [...(file ? [] : [step.path]), ...foldersOf(step.path)].reverse()) {
      if (ready.has(folder)) continue;
      ready.add(folder);
      if (!lstatOrNull(join(root, folder))?.isDirectory()) await attempt(folder, (dir) => mkdirSync(dir));
    }
    if (!file) continue;
    await attempt(step.path, (target) => {
      if (!isVersion(step.before) && lstatOrNull(target)?.isDirectory()) removeEmptyFolders(target);
      requireUnchanged(target, step);
      if (step.before?.type === "file") replaceFile(file, target);
      else renameSync(file, target);
    });
  }
  await syncFolders(root, touched);
}

/** The paths that steps write, with the folders above them. */
function neededPaths(steps: readonly Step[]): Set<string> {
  return new Set(steps.flatMap(({ path, after }) => (after === null ? [] : [path, ...foldersOf(path)])));
}

/** The folders that removals may have emptied and that no step needs, innermost first. */
function leftBehind(steps: readonly Step[], needed: ReadonlySet<string>): string[] {
  const folders = new Set<string>();
  for (const { path, before, after } of steps) {
    if (after !== null) continue;
    if (before?.type === "folder") folders.add(path);
    for (const folder of foldersOf(path)) folders.add(folder);
  }
  return [...folders]
    .filter((folder) => !needed.has(folder))
    .sort(compareText)
    .reverse();
}

/** A folder that still holds something, or is a mount point, stays. */
export function removeIfEmpty(dir: string): void {
  try {
    rmdirSync(dir);
  } catch (error) {
    if (isAbsence(error) || ["ENOTEMPTY", "EEXIST", "EBUSY"].includes(systemCode(error) ?? "")) return;
    // The system checks permission before it checks emptiness.
    if (readdirSync(dir).length === 0) throw error;
  }
}

function removeEmptyFolders(dir: string): void {
  for (const child of readdirSync(dir, { withFileTypes: true }))
    if (child.isDirectory()) removeEmptyFolders(join(dir, child.name));
  rmdirSync(dir);
}

/** A rename is durable only once its folder is synced. Windows cannot open a folder, and journals renames itself. */
export async function syncFolders(root: string, folders: Iterable<string>): Promise<void> {
  if (process.platform === "win32") return;
  const syncs = new Syncs();
  for (const folder of folders) {
    try {
      await syncs.add(folder, openSync(join(root, folder), "r"));
    } catch (error) {
      if (isAbsence(error)) continue;
      syncs.abandon();
      throw writeFailed(folder, error);
    }
  }
  await syncs.finish();
}
