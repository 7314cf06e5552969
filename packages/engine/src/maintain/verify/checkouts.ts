import type { Hash } from "@respool/model";
import type { CheckoutRow, FolderRow, Log, Store } from "@respool/store";
import { unlessLost } from "@respool/store/repair";

/** The checkouts that name a folder, a branch or a point that is not there. */
export function strandedCheckouts({ folders }: Store, log: Log): CheckoutRow[] {
  const isStranded = ({ folder, branch, head }: CheckoutRow): boolean =>
    !folders.find(folder) || log.index.seqOf(`${head}`) === undefined || !log.branch(branch);
  return unlessLost(() => folders.checkoutsOf(log.id).filter(isStranded)) ?? [];
}

/** The trees that a folder's next capture starts from. */
export function treesOf(store: Store, { id, tree }: FolderRow): Hash[] {
  const seen = checkoutsIn(store, id).map((checkout) => checkout.seen);
  return [tree, ...seen, ...store.folders.capturesAfter(id, 0).map((capture) => capture.tree)];
}

export function checkoutsIn({ sessions, folders }: Store, folder: string): CheckoutRow[] {
  return sessions.byActivity(folder).flatMap(({ id }) => unlessLost(() => folders.checkout(id, folder)) ?? []);
}
