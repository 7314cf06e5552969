import { type Change, contentAt, type GitState, type Hash, type Trees } from "@respool/model";
import type { ShareRow } from "@respool/store";
import type { Scope } from "../scope.ts";

/** Deleting a file or two from a small folder is ordinary work, unless nothing is left. */
const LEAST_LOSS = 3;

export const PAUSED_BY_HAND = "it was paused by hand";

/** Why the session has paused by itself, if it has. Only `sync` ends that. */
export function holdOn(share: ShareRow | undefined): string | null {
  return share === undefined || share.paused === PAUSED_BY_HAND ? null : share.paused;
}

/**
 * Pauses a shared session whose folder has changed git branch or lost most of its files: peers should not get that
 * until someone says so with `sync`. Call in the transaction that records the capture.
 */
export function holdIfRisky(
  { engine: { store }, log }: Scope,
  git: { from: GitState | null; to: GitState | null },
  tree: Hash,
  changes: readonly Change[],
): void {
  const share = store.shares.find(log.id);
  if (!share || holdOn(share) !== null) return;
  if (git.from && git.to && git.from.branch !== git.to.branch) {
    const [from, to] = [git.from, git.to].map(({ branch }) => branch ?? "a detached HEAD");
    store.shares.put({ ...share, paused: `git moved from ${from} to ${to}` });
  } else if (lostMost(store.trees, tree, changes))
    store.shares.put({ ...share, paused: "the folder lost most of its files" });
}

function lostMost(trees: Trees, tree: Hash, changes: readonly Change[]): boolean {
  const lost = changes.reduce(
    (sum, { before, after }) => sum + Number(contentAt(before) !== null) - Number(contentAt(after) !== null),
    0,
  );
  if (lost <= 0) return false;
  const enough = lost < LEAST_LOSS ? 1 : lost;
  let left = 0;
  for (const [, entry] of trees.entries(tree)) if (contentAt(entry) && ++left === enough) return false;
  return true;
}
