import type { Skipped } from "@respool/checkout";
import { type OpId, RespoolError, requireRefName } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import { isLive, type Scope } from "../scope.ts";
import { afterCapture } from "./after-capture.ts";
import { skippedIn } from "./capture.ts";

export interface Checkpointed {
  op: OpId;
  changed: ChangedPath[];
  skipped: Skipped[];
}

/** Captures, then takes a snapshot. A label that is used again moves to the newer one. */
export async function checkpoint(
  scope: Scope,
  call: Call,
  { label, scan }: { label?: string; scan?: boolean },
): Promise<Checkpointed> {
  if (label !== undefined && isLive(scope.log, requireRefName(label))) {
    throw new RespoolError("BAD_REQUEST", `"${label}" is the name of a branch.`, "Choose another label.");
  }
  return afterCapture(scope, call, { scan }, (present, folder) => {
    const { tree, changes } = present;
    const { id } = scope.add(call.author, { kind: "snapshot.taken", body: { tree, label } });
    return settle(call, { op: id, changed: changedPaths(changes), skipped: skippedIn(scope, folder, present) });
  });
}
