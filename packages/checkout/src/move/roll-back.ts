import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { type Change, sameContent } from "@respool/model";
import { type Found, modeOf, type Reader, readEntry, UNREADABLE } from "../capture/read-entry.ts";
import { isDenial, lstatOrNull, readFailed } from "../disk.ts";
import { Obstacles } from "./obstacles.ts";
import { foldersTouched, unstage } from "./stage.ts";
import { type Intent, isVersion, Parents, type Step } from "./step.ts";
import { syncFolders, writeSteps } from "./write.ts";

/**
 * Takes back as much of a move as reached the disk, after an error or a crash. It can be interrupted and run again.
 * A path that someone has edited since is left as it is, for the next capture to record.
 */
export async function rollBack(root: string, reader: Reader, intent: Intent): Promise<void> {
  unstage(root, intent);
  const parents = new Parents(root);
  const steps: Step[] = [];
  for (const change of intent.steps) {
    // A move may write a file that a capture would skip.
    const maxFileSize = Math.max(reader.maxFileSize, change.after?.type === "file" ? change.after.size : 0);
    const [file, at] = [join(root, change.path), Date.now()];
    try {
      const found: Found = parents.reach(change.path)
        ? await readEntry({ ...reader, maxFileSize }, file)
        : { kind: "absent" };
      if (found.kind === "skipped" && found.reason === UNREADABLE && mayBeOurs(file, change))
        throw new Error("permission denied (EACCES)");
      const step = reverse(change, found, at);
      if (step) steps.push(step);
    } catch (error) {
      throw readFailed(change.path, error);
    }
  }
  const obstacles = new Obstacles(root, steps);
  const possible = steps.filter((step) => obstacles.of(step) === undefined);
  await writeSteps({ root, objects: reader.objects, work: reader.work }, intent.id, possible);
  // Also what an earlier, interrupted run took back, and the removal of staged files.
  await syncFolders(
    root,
    foldersTouched(root, intent).filter((folder) => isReadable(join(root, folder))),
  );
}

/** Whether what cannot be read may be what the move wrote. Left there, it would pass for an edit. */
function mayBeOurs(file: string, { after }: Change): boolean {
  const stats = lstatOrNull(file);
  return !stats?.isFile() || (after?.type === "file" && stats.size === after.size && modeOf(stats) === after.mode);
}

function reverse({ path, before, after }: Change, found: Found, at: number): Step | undefined {
  if (found.kind === "skipped") return undefined;
  if (found.kind === "entry") {
    return sameContent(found.entry, after)
      ? { path, before: found.entry, after: before, checked: { stats: found.stats, at } }
      : undefined;
  }
  // A file replaces another in one rename, so a move never leaves that path without one.
  if (isVersion(before) && isVersion(after)) return undefined;
  // With nothing to restore, the step still clears away folders that the move had made.
  return { path, before: after?.type === "folder" ? after : null, after: before };
}

/** A folder that cannot be opened cannot be synced, and must not keep the move unfinished for ever. */
function isReadable(dir: string): boolean {
  try {
    accessSync(dir, constants.R_OK);
    return true;
  } catch (error) {
    return !isDenial(error);
  }
}
