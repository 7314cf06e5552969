import { type GitState, type Point, RespoolError } from "@respool/model";
import type { Scope } from "../scope.ts";

/** Warns of a rewind across a git commit, and refuses one across a change of git branch unless it is `confirmed`. */
export function checkGitMoves(scope: Scope, now: GitState | null, target: Point, confirmed: boolean): string[] {
  const then = now && gitAt(scope, target);
  if (!now || !then) return [];
  if (then.branch !== now.branch) {
    const message = `Git was on ${describe(then)} at that point, and is on ${describe(now)} now.`;
    if (confirmed) return [`${message} The files are from ${describe(then)}; git was not touched.`];
    const hint = "Switch git back first, or add `--exact` to put those files on this branch. Nothing was changed.";
    throw new RespoolError("GIT_MOVED", message, hint);
  }
  if (then.commit === now.commit) return [];
  const commit = (state: GitState): string => state.commit?.slice(0, 8) ?? "no commit";
  return [
    `Git has moved from ${commit(then)} to ${commit(now)} since that point. It was not touched, so it will show the files as changed.`,
  ];
}

/** Where git stood in this folder when `target` was recorded here, or arrived here. */
function gitAt({ log, at }: Scope, target: Point): GitState | undefined {
  // A draft join has not arrived anywhere, so its parents say when.
  const seq = Math.max(...[target.id, ...target.parents].map((id) => log.index.seqOf(id) ?? 0));
  for (const id of log.index.ofKinds(["git.moved", "session.started"], seq)) {
    const { body } = log.history.reading(id);
    if ("git" in body && body.git?.folder === at?.id) return body.git;
  }
  return undefined;
}

function describe({ branch, commit }: GitState): string {
  return branch === null ? `a detached HEAD (${commit?.slice(0, 8)})` : `branch ${branch}`;
}
