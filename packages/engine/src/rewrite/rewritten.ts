import type { OpId } from "@respool/model";
import type { Moved } from "../move/move.ts";
import type { ConflictedPath } from "../read/conflicts.ts";

/** What a merge, a rebase or a pick reports. Where there was nothing to do, `op` is the head and a warning says so. */
export interface Rewritten extends Moved {
  op: OpId;
  conflicts: ConflictedPath[];
  warnings: string[];
}

/** The warning that `count` messages did not come along, since `receiver` had rewound them. */
export function leftOut(count: number, receiver: string): string[] {
  const messages = count === 1 ? "1 message" : `${count} messages`;
  return count > 0 ? [`Left out ${messages} that ${receiver} has rewound. \`respool pick\` brings back a range.`] : [];
}
