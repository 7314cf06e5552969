import { diffChats, diffTrees, type OpId } from "@respool/model";
import type { Call } from "../call.ts";
import { type Moved, move } from "../move/move.ts";
import { type ConflictedPath, conflictedPaths } from "../read/conflicts.ts";
import { isLive, type Scope, unknownBranch } from "../scope.ts";
import { requireUnshared } from "../worktree/worktrees.ts";

export interface Switched extends Moved {
  head: OpId;
  branch: string;
  conflicts: ConflictedPath[];
}

/** Moves a checkout to another branch. Uncaptured work is captured on the branch that it leaves. */
export function switchBranch(scope: Scope, call: Call, { to }: { to: string }): Promise<Switched> {
  const { store } = scope.engine;
  return move(scope, call, undefined, () => (present) => {
    const stays = to === scope.branch;
    if (!stays && !isLive(scope.log, to)) throw unknownBranch(to);
    if (!stays && scope.at) requireUnshared(scope, to);
    const target = stays ? { ...scope.head, tree: present.tree } : scope.on(to).tip;
    return {
      changes: diffTrees(store.trees, present.tree, target.tree),
      chat: diffChats(scope.log.history, scope.head.chat, target.chat),
      commit: (moved) => {
        const { checkout } = scope;
        if (!checkout) store.sessions.setCurrentBranch(scope.log.id, to);
        else if (!stays) store.folders.putCheckout({ ...checkout, branch: to, head: target.id });
        // Ops may have arrived there meanwhile.
        scope.engine.following.wake(scope.log);
        return {
          head: stays ? scope.head.id : target.id,
          branch: to,
          conflicts: conflictedPaths(store.trees, target.tree),
          ...moved,
        };
      },
    };
  });
}
