import { isAncestor, type Lineage, type OpId, type Point, RespoolError } from "@respool/model";
import { toPaste } from "@respool/model/shell-line";
import { type Call, settle } from "../call.ts";
import { DEFAULT_BRANCH } from "../locate.ts";
import { afterCapture } from "../record/after-capture.ts";
import { isLive, type Scope, unknownBranch } from "../scope.ts";
import { originOf } from "../worktree/worktrees.ts";
import { changedBy, stepsBeyond } from "./work.ts";

/** All that a branch has held, also what it has since rewound or rewritten. */
const EVER_HELD: Lineage = { part: "files", behind: ["branch.reset", "session.rewound"] };

export function isProtected(scope: Scope, branch: string): boolean {
  return holdersOf(scope, branch).some((holder) => scope.engine.store.gates.isProtected(holder, branch));
}

/** The session, and for `main` its folders: each conversation there has a session, and every one's `main` is the same files. */
function holdersOf({ engine, log }: Scope, branch: string): string[] {
  const checkouts = branch === DEFAULT_BRANCH ? engine.store.folders.checkoutsOf(log.id) : [];
  return [log.id, ...new Set(checkouts.map(({ folder }) => originOf(engine, folder)))];
}

/** Protects a branch, or lifts that. The op is for the record: only the home's own note of it counts. */
export function protect(
  scope: Scope,
  call: Call,
  { target, off }: { target: string; off?: boolean },
): Promise<{ op: OpId; branch: string; protected: boolean }> {
  const { gates } = scope.engine.store;
  if (!isLive(scope.log, target) && !isProtected(scope, target)) throw unknownBranch(target);
  return afterCapture(scope, call, {}, () => {
    const holders = holdersOf(scope, target);
    for (const holder of off || holders.length === 1 ? holders : holders.slice(1))
      gates.setProtected(holder, target, !off);
    const { id } = scope.add(call.author, { kind: "review.protected", body: { target, off: off || undefined } });
    return settle(call, { op: id, branch: target, protected: !off });
  });
}

/** Refuses to take a protected branch to a point, or to replay from one, that holds work which never was on it. */
export function requireNoOutsideWork(scope: Scope, point: Point): void {
  const { log, branch, head } = scope;
  const { history } = log;
  if (!isProtected(scope, branch) || isAncestor(history, point.id, head.id)) return;
  for (const { point: step } of stepsBeyond(history, head, point, EVER_HELD)) {
    const { files, chat } = changedBy(history, step);
    if (step.branch === branch || !(files || chat)) continue;
    const message = `${branch} is protected, and this would bring in work from ${step.branch}.`;
    const hint = `Have it approved, and run ${toPaste("respool merge", [step.branch])}. Nothing was changed.`;
    throw new RespoolError("PROTECTED", message, hint);
  }
}

/** Refuses to delete a protected branch, or to start its name afresh. */
export function requireUnprotected(scope: Scope, branch: string): void {
  if (!isProtected(scope, branch)) return;
  throw new RespoolError(
    "PROTECTED",
    `${branch} is protected.`,
    `Run ${toPaste("respool protect --off", [branch])} first.`,
  );
}
