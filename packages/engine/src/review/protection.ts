import { isAncestor, type Lineage, type OpId, type Point, RespoolError } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { afterCapture } from "../record/after-capture.ts";
import { isLive, type Scope, unknownBranch } from "../scope.ts";
import { changedBy, stepsBeyond } from "./work.ts";

/** All that a branch has held, also what it has since rewound or rewritten. */
const EVER_HELD: Lineage = { part: "files", behind: ["branch.reset", "session.rewound"] };

/** Protects a branch, or lifts that. The op is for the record: only the home's own note of it counts. */
export function protect(
  scope: Scope,
  call: Call,
  { target, off }: { target: string; off?: boolean },
): Promise<{ op: OpId; branch: string; protected: boolean }> {
  const { gates } = scope.engine.store;
  if (!isLive(scope.log, target) && !gates.isProtected(scope.log.id, target)) throw unknownBranch(target);
  return afterCapture(scope, call, {}, () => {
    gates.setProtected(scope.log.id, target, !off);
    const { id } = scope.add(call.author, { kind: "review.protected", body: { target, off: off || undefined } });
    return settle(call, { op: id, branch: target, protected: !off });
  });
}

/** Refuses to take a protected branch to a point, or to replay from one, that holds work which never was on it. */
export function requireNoOutsideWork({ engine, log, branch, head }: Scope, point: Point): void {
  const { history } = log;
  if (!engine.store.gates.isProtected(log.id, branch) || isAncestor(history, point.id, head.id)) return;
  for (const { point: step } of stepsBeyond(history, head, point, EVER_HELD)) {
    const { files, chat } = changedBy(history, step);
    if (step.branch === branch || !(files || chat)) continue;
    const message = `${branch} is protected, and this would bring in work from ${step.branch}.`;
    const hint = `Have it approved, and run \`respool merge ${step.branch}\`. Nothing was changed.`;
    throw new RespoolError("PROTECTED", message, hint);
  }
}

/** Refuses to delete a protected branch, or to start its name afresh. */
export function requireUnprotected({ engine, log }: Scope, branch: string): void {
  if (!engine.store.gates.isProtected(log.id, branch)) return;
  throw new RespoolError("PROTECTED", `${branch} is protected.`, `Run \`respool protect --off ${branch}\` first.`);
}
