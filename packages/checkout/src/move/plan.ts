import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import {
  absenceOf,
  type Change,
  compareText,
  type Hash,
  MissingObject,
  RespoolError,
  sameContent,
  systemCode,
} from "@respool/model";
import { type Reader, readEntry } from "../capture/read-entry.ts";
import type { ScanParts } from "../capture/scan.ts";
import { isDenial, lstatOrNull, readFailed, writeFailed } from "../disk.ts";
import { gapAt } from "../gaps.ts";
import type { Skipped } from "../skipped.ts";
import { nameClashes } from "./name-clashes.ts";
import { Obstacles } from "./obstacles.ts";
import { FileChanged, isVersion, Parents, type Step } from "./step.ts";

const MAX_NAME_BYTES = 255;
/** Leaves room for the path of the checkout itself. */
const MAX_PATH_BYTES = 3500;

export type { Skipped };

/** A move that has been checked against the disk. */
export interface Plan {
  steps: Step[];
  /** Paths that should change, but hold something uncaptured and are left alone. */
  spared: Skipped[];
  /** Changes that are left out: their content is withheld or purged, or the plan is lenient and they cannot be made here. */
  unwritten: Skipped[];
}

/**
 * Checks every path that `changes` touch, whatever the watcher says, and changes nothing. `present` is the tree that
 * the disk was just found to hold. Throws `FileChanged` if it no longer does. Where something is in the way, a plan
 * is refused, unless it is `lenient`: nobody is there to ask when a checkout follows its peers.
 */
export async function planMove(
  parts: ScanParts,
  reader: Reader,
  present: Hash,
  changes: readonly Change[],
  lenient: boolean,
): Promise<Plan> {
  const plan: Plan = { steps: [], spared: [], unwritten: [] };
  const parents = new Parents(parts.root);
  const omit = (path: string, reason: string, refusal: () => RespoolError): void => {
    if (!lenient) throw refusal();
    plan.unwritten.push({ path, reason });
  };
  const clashes = nameClashes(parts.root, parts.trees, present, changes);
  const candidates: Step[] = [];

  reader.work.begin("Checking files", changes.length);
  // Removals first: where a disk ignores case, a new name may still show the file that is giving way to it.
  const removed = new Set<number>();
  for (const change of [
    ...changes.filter(({ after }) => !isVersion(after)),
    ...changes.filter(({ after }) => isVersion(after)),
  ]) {
    await reader.work.advance();
    const { path } = change;
    const step = { ...change, before: parts.trees.entry(present, path) };
    if (sameContent(step.before, step.after)) continue;
    const absence = absenceOf(reader.objects, step.after);
    if (absence) {
      plan.unwritten.push(gapAt(path, absence));
      continue;
    }
    try {
      const [rival, leftOut] = [clashes.get(path), parts.survey.leftOut(path)];
      if (rival !== undefined) {
        omit(path, `not written: this disk cannot tell its name from ${rival}`, () =>
          inTheWay(path, rival, "this disk cannot tell the names apart"),
        );
      } else if (lenient && step.after && isTooLong(step))
        plan.unwritten.push({ path, reason: "not written: its name is too long for this disk" });
      else if (!leftOut) {
        const taken = await checked(parts, reader, parents, step, removed);
        if (!taken) throw new FileChanged(path);
        if (taken.checked && !isVersion(taken.after)) removed.add(taken.checked.stats.ino);
        candidates.push(taken);
      } else if (!isOccupied(parts.root, parents, path, leftOut)) {
        if (step.after) candidates.push({ ...step, before: null });
      } else if (lenient) {
        // An ignored file that still holds what was last written there keeps up with its peers. None is ever removed.
        const isOurs = leftOut.reason === undefined && isVersion(step.before) && isVersion(step.after);
        const isPurged = step.before?.type === "file" && reader.objects.absences.isPurged(step.before.hash);
        const taken = isOurs && !isPurged && (await checked(parts, reader, parents, step, removed));
        if (taken) candidates.push(taken);
        else plan.unwritten.push({ path, reason: `not updated: what is there is ${leftOut.reason ?? "ignored"}` });
      } else plan.spared.push(spare(parts, change, leftOut));
    } catch (error) {
      throw readFailed(path, error);
    }
  }

  const writable = new Set<string>();
  const permitted = candidates
    .sort((a, b) => compareText(a.path, b.path))
    .filter(({ path }) => {
      try {
        const folder = parents.nearest(path);
        if (!writable.has(folder)) accessSync(join(parts.root, folder), constants.W_OK | constants.X_OK);
        writable.add(folder);
        return true;
      } catch (error) {
        if (!isDenial(error) && systemCode(error) !== "EROFS") throw writeFailed(path, error);
        omit(path, "not written: its folder is not writable", () => writeFailed(path, error));
        return false;
      }
    });

  const obstacles = new Obstacles(parts.root, permitted);
  for (const step of permitted) {
    await reader.work.advance(0);
    const { path, after } = step;
    if (after?.type === "file" && !reader.objects.has(after.hash)) throw new MissingObject(after.hash, path);
    try {
      const obstacle = obstacles.of(step);
      if (obstacle === undefined) plan.steps.push(step);
      else {
        omit(path, `not written: ${obstacle} is in the way`, () =>
          inTheWay(path, obstacle, parts.survey.leftOut(obstacle)?.reason),
        );
      }
    } catch (error) {
      throw writeFailed(path, error);
    }
  }
  return plan;
}

function isTooLong({ path, after }: Change): boolean {
  const lengths = path.split("/").map((name) => Buffer.byteLength(name));
  const target = after?.type === "symlink" ? Buffer.byteLength(after.target) : 0;
  return Math.max(...lengths) > MAX_NAME_BYTES || Math.max(target, Buffer.byteLength(path)) > MAX_PATH_BYTES;
}

/**
 * The step, if the disk holds `step.before`, or else a file whose inode is among those `removed` first.
 * It also makes sure that the bytes about to be replaced can be read back from the store.
 */
async function checked(
  { root }: ScanParts,
  reader: Reader,
  parents: Parents,
  step: Change,
  removed: ReadonlySet<number>,
): Promise<Step | undefined> {
  const replace = step.before?.type === "file" && !reader.objects.isIntact(step.before.hash);
  const at = Date.now();
  const found = parents.reach(step.path) ? await readEntry({ ...reader, replace }, join(root, step.path)) : undefined;
  if (found?.kind === "entry" && sameContent(found.entry, step.before))
    return { ...step, checked: { stats: found.stats, at } };
  const isOccupied = found?.kind === "skipped" || (found?.kind === "entry" && !removed.has(found.stats.ino));
  return isOccupied || isVersion(step.before) ? undefined : step;
}

/** Below a skipped path nothing can be seen, so it counts as occupied. */
function isOccupied(root: string, parents: Parents, path: string, leftOut: { reason?: string }): boolean {
  return leftOut.reason !== undefined || (parents.reach(path) && lstatOrNull(join(root, path)) !== null);
}

/** What is not captured is never removed or overwritten. A move goes on without it, unless it is news to the user. */
function spare(
  { leftAlone }: ScanParts,
  { path, before, after }: Change,
  leftOut: { path: string; reason?: string },
): Skipped {
  const userLetGo = leftOut.reason === undefined && before !== null;
  const needsPath = isVersion(after) || (after !== null && leftOut.reason !== undefined);
  if (needsPath && !userLetGo && !leftAlone.has(path)) throw inTheWay(path, leftOut.path, leftOut.reason);
  return { path, reason: leftOut.reason ?? "ignored" };
}

export function inTheWay(path: string, obstacle: string, reason = "ignored or not captured"): RespoolError {
  const subject = obstacle === path ? `what is there now` : obstacle;
  return new RespoolError(
    "IN_THE_WAY",
    `Cannot write ${path}: ${subject} is in the way, and would be lost (${reason}).`,
    `Nothing was changed. Move ${obstacle} aside, then try again.`,
  );
}
