import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { type Change, type Hash, MissingObject, RespoolError, sameContent } from "@respool/model";
import { type Reader, readEntry } from "../capture/read-entry.ts";
import type { ScanParts } from "../capture/scan.ts";
import { lstatOrNull, readFailed, writeFailed } from "../disk.ts";
import { Obstacles } from "./obstacles.ts";
import { FileChanged, isVersion, Parents, type Step } from "./step.ts";

export interface Skipped {
  path: string;
  reason: string;
  hint?: string;
}

/** A move that has been checked against the disk. */
export interface Plan {
  steps: Step[];
  /** Paths that should change, but hold something uncaptured and are left alone. */
  spared: Skipped[];
}

/**
 * Checks every path that `changes` touch, whatever the watcher says, and changes nothing. `present` is the tree that
 * the disk was just found to hold. Throws `FileChanged` if it no longer does.
 */
export async function planMove(
  parts: ScanParts,
  reader: Reader,
  present: Hash,
  changes: readonly Change[],
): Promise<Plan> {
  const plan: Plan = { steps: [], spared: [] };
  const parents = new Parents(parts.root);
  reader.work.begin("Checking files", changes.length);
  for (const change of changes) {
    await reader.work.advance();
    const step = { ...change, before: parts.trees.entry(present, change.path) };
    if (sameContent(step.before, step.after)) continue;
    try {
      const leftOut = parts.survey.leftOut(step.path);
      if (!leftOut) plan.steps.push(await checked(parts, reader, parents, step));
      else if (isOccupied(parts.root, parents, step.path, leftOut)) plan.spared.push(spare(parts, change, leftOut));
      else if (step.after) plan.steps.push({ ...step, before: null });
    } catch (error) {
      throw readFailed(step.path, error);
    }
  }

  const obstacles = new Obstacles(parts.root, plan.steps);
  const writable = new Set<string>();
  for (const step of plan.steps) {
    const { path, after } = step;
    if (after?.type === "file" && !reader.objects.has(after.hash)) throw new MissingObject(after.hash, path);
    try {
      const obstacle = obstacles.of(step);
      if (obstacle !== undefined) throw inTheWay(path, obstacle, parts.survey.leftOut(obstacle)?.reason);
      const folder = parents.nearest(path);
      if (!writable.has(folder)) accessSync(join(parts.root, folder), constants.W_OK | constants.X_OK);
      writable.add(folder);
    } catch (error) {
      throw writeFailed(path, error);
    }
  }
  return plan;
}

/** Holds the disk to `step.before`, and makes sure that the bytes about to be replaced can be read back from the store. */
async function checked({ root }: ScanParts, reader: Reader, parents: Parents, step: Change): Promise<Step> {
  const replace = step.before?.type === "file" && !reader.objects.isIntact(step.before.hash);
  const at = Date.now();
  const found = parents.reach(step.path) ? await readEntry({ ...reader, replace }, join(root, step.path)) : undefined;
  if (found?.kind === "entry" && sameContent(found.entry, step.before))
    return { ...step, checked: { stats: found.stats, at } };
  if (found?.kind === "entry" || found?.kind === "skipped" || isVersion(step.before)) throw new FileChanged(step.path);
  return step;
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
