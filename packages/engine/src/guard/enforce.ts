import { type Hash, RespoolError } from "@respool/model";
import { shellLine } from "@respool/model/shell-line";
import type { Guard, GuardResult } from "@respool/store";
import type { Call } from "../call.ts";
import { afterCapture } from "../record/after-capture.ts";
import { creditIn, through } from "../review/source.ts";
import { isLive, type Scope } from "../scope.ts";
import { summaryMessage } from "../summary/summarise.ts";
import { Pending } from "./pending.ts";
import { runGuard } from "./run-guards.ts";

const GUARD_AUTHOR = "guard";

export interface Guarded {
  guards: Guard[];
  tree: Hash;
  /** What a failure blocks, such as `the merge of idea into main`. */
  what: string;
  /** The branch that is told of a failure. */
  branch: string;
}

/**
 * The runs that are needed before a tree counts as passed, if any. They throw `GUARD_FAILED`. A failure is always run
 * again, since its cause may lie outside the tree.
 */
export function pendingGuards(scope: Scope, call: Call, guarded: Guarded): Pending | undefined {
  const { tree, what, branch } = guarded;
  const due = guarded.guards.filter(({ id }) => !scope.engine.store.gates.result(id, tree)?.ok);
  if (due.length === 0) return undefined;
  return new Pending(async () => {
    const reports: string[] = [];
    for (const guard of due) {
      const result = await runGuard(scope, call.work, guard, tree);
      if (result.ok) continue;
      const report = reportOf(guard, result, what);
      reports.push(report);
      if (isLive(scope.log, branch)) await tell(scope, call, guarded, guard, report);
    }
    const hint = `Fix that on ${branch}, and try again. \`respool guard list\` shows the guards.`;
    if (reports.length > 0) throw new RespoolError("GUARD_FAILED", reports.join("\n\n"), hint);
  });
}

function reportOf({ name, command }: Guard, { ending, output }: GuardResult, what: string): string {
  const heading = `The guard "${name}" blocked ${what}: \`${shellLine(command)}\` ${ending}.`;
  return output.trim() === "" ? heading : `${heading}\n\n${output.trimEnd()}`;
}

/** Adds the report to a branch's conversation, once for each guard and tree. */
function tell(caller: Scope, call: Call, { branch, tree }: Guarded, guard: Guard, report: string): Promise<void> {
  const scope = through(caller, branch);
  const { gates } = scope.engine.store;
  const failure = [scope.log.id, scope.branch, guard.id, tree].join(" ");
  return afterCapture(scope, call, { credit: creditIn(scope, caller) }, () => {
    if (gates.wasTold(failure)) return;
    const body = { guard: guard.name, message: summaryMessage(`[Respool] ${report}`), added: [{}] };
    gates.putNote(failure, scope.add(GUARD_AUTHOR, { kind: "review.failed", body }).id);
  });
}
