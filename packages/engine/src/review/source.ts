import { existsSync } from "node:fs";
import { type Point, RespoolError } from "@respool/model";
import { type Call, type Credit, OUTSIDE } from "../call.ts";
import { DEFAULT_BRANCH } from "../locate.ts";
import { afterCapture } from "../record/after-capture.ts";
import { catchUp } from "../recording/listen.ts";
import { isLive, Scope, unknownBranch } from "../scope.ts";

/** A scope for each folder that has the branch checked out, and that this session may capture. */
export function checkoutsOn({ engine, log, at }: Scope, branch: string): Scope[] {
  const { folders, shares } = engine.store;
  return folders.checkoutsOf(log.id).flatMap((checkout) => {
    const folder = folders.find(checkout.folder);
    if (!folder || checkout.branch !== branch || !(checkout.live || folder.id === at?.id)) return [];
    const isOurs = (shares.in(folder.id)?.session ?? log.id) === log.id;
    return isOurs && existsSync(folder.dir) ? [new Scope(engine, log, branch, folder)] : [];
  });
}

/** A branch, through its checkout if it has one. */
export function through(scope: Scope, branch: string): Scope {
  return scope.branch === branch ? scope : (checkoutsOn(scope, branch)[0] ?? scope.on(branch));
}

/** Captures a branch's checkouts, and gives its point. */
export async function captureBranch(scope: Scope, call: Call, branch: string): Promise<Point> {
  if (!isLive(scope.log, branch)) throw unknownBranch(branch);
  for (const checkout of checkoutsOn(scope, branch)) {
    await catchUp(checkout, false);
    await afterCapture(checkout, call, { credit: creditIn(checkout, scope) }, () => {});
  }
  return scope.on(branch).tip;
}

/** Whose uncaptured work is: in a worktree its agent's, in the caller's own folder the caller's, and elsewhere `outside`'s. */
export function creditIn({ engine, log, at }: Scope, caller: Scope): Credit | undefined {
  const worktree = at && engine.store.worktrees.in(at.id);
  if (worktree) return { author: worktree.name, session: log.id };
  return at?.id === caller.at?.id ? undefined : OUTSIDE;
}

/** The branch that `source` is judged against: the caller's, or the default one for a caller who is on `source`. */
export function targetFor(scope: Scope, source: string): Scope {
  if (scope.branch !== source) return scope;
  if (source !== DEFAULT_BRANCH) return through(scope, DEFAULT_BRANCH);
  const hint = "Name the branch that has the work. `respool branch` lists them.";
  throw new RespoolError("BAD_REQUEST", `${source} is the branch that work would be merged into.`, hint);
}
