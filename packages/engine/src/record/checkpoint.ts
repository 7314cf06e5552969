import type { Skipped } from "@respool/checkout";
import { diffTrees, editTree, type Hash, invert, type OpId, RespoolError, requireRefName } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import { pendingGuards } from "../guard/enforce.ts";
import { guardsOf } from "../guard/guards.ts";
import { afterPending, Pending } from "../guard/pending.ts";
import { isLive, type Scope } from "../scope.ts";
import { redactionWarnings } from "../secrets/tell.ts";
import { afterCapture } from "./after-capture.ts";
import { skippedIn } from "./capture.ts";

export interface Checkpointed {
  op: OpId;
  changed: ChangedPath[];
  skipped: Skipped[];
  warnings?: string[];
}

/**
 * Captures, then takes a snapshot. A label that is used again moves to the newer one. A guard can refuse a label, but
 * the capture stays.
 */
export async function checkpoint(
  scope: Scope,
  call: Call,
  { label, scan }: { label?: string; scan?: boolean },
): Promise<Checkpointed> {
  if (label !== undefined && isLive(scope.log, requireRefName(label))) {
    throw new RespoolError("BAD_REQUEST", `"${label}" is the name of a branch.`, "Choose another label.");
  }
  let start: Hash | undefined;
  return afterPending(async () => {
    const taken = await afterCapture(scope, call, { scan }, (present, folder) => {
      const { tree } = present;
      const changes = start === undefined ? present.changes : diffTrees(scope.log.history.trees, start, tree);
      const guards = label === undefined ? [] : guardsOf(scope).filter(({ onCheckpoint }) => onCheckpoint);
      const pending = pendingGuards(scope, call, { guards, tree, what: `the label "${label}"`, branch: scope.branch });
      if (pending) {
        start = editTree(scope.log.history.trees, tree, changes.map(invert));
        // Returned, since a throw would take the capture back.
        return pending;
      }
      const { id } = scope.add(call.author, { kind: "snapshot.taken", body: { tree, label } });
      return settle(call, {
        op: id,
        changed: changedPaths(changes),
        skipped: skippedIn(scope, folder, present),
        warnings: redactionWarnings(scope, id),
      });
    });
    if (taken instanceof Pending) throw taken;
    return taken;
  });
}
