import { type Change, contentAt, type GitState, type Hash, type Trees } from "@respool/model";
import type { Log, ShareRow } from "@respool/store";
import type { Scope } from "../scope.ts";

/** Deleting a file or two from a small folder is ordinary work, unless nothing is left. */
const LEAST_LOSS = 3;
/** Losses with fewer milliseconds than this between them count as one, since captures can cut into a long deletion. */
const ONE_LOSS = 10_000;

/** The latest loss of each session. */
const losses = new WeakMap<Log, { files: number; time: number }>();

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
  } else if (lostMost(store.trees, log, tree, changes))
    store.shares.put({ ...share, paused: "the folder lost most of its files" });
}

function lostMost(trees: Trees, log: Log, tree: Hash, changes: readonly Change[]): boolean {
  const now = changes.reduce(
    (sum, { before, after }) => sum + Number(contentAt(before) !== null) - Number(contentAt(after) !== null),
    0,
  );
  if (now === 0) return false;
  const [last, time] = [losses.get(log), performance.now()];
  const lost = now + (last && time - last.time < ONE_LOSS ? last.files : 0);
  losses.set(log, { files: Math.max(0, lost), time });
  if (now < 0) return false;
  const enough = lost < LEAST_LOSS ? 1 : lost;
  let left = 0;
  for (const [, entry] of trees.entries(tree)) if (contentAt(entry) && ++left === enough) return false;
  losses.delete(log);
  return true;
}
