import type { OpId } from "@respool/model";
import type { Moved } from "../move/move.ts";
import type { ConflictedPath } from "../read/conflicts.ts";

/** What a merge, a rebase or a pick reports. Where there was nothing to do, `op` is the head and a warning says so. */
export interface Rewritten extends Moved {
  op: OpId;
  conflicts: ConflictedPath[];
  warnings: string[];
}
