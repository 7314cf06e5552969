import { EMPTY_TREE, type Hash, objectsOfTree, Trees } from "@respool/model";
import type { CheckoutRow, FolderRow, Log, Store } from "@respool/store";
import { Rows, removeCapture, unlessLost } from "@respool/store/repair";
import type { Engine } from "../../engine.ts";
import { DEFAULT_BRANCH } from "../../locate.ts";
import { checkoutsIn, strandedCheckouts } from "../verify/checkouts.ts";
import { short } from "../verify/problems.ts";

/** How many ops back a checkout's lost place is looked for. */
const MOST_SEARCHED = 1000;

/** Puts each stranded checkout at a point again. No file is touched: how they differ is recorded by the next capture. */
export async function* mendCheckouts({ store, folders }: Engine, log: Log): AsyncGenerator<string> {
  const rows = new Rows(store.database, log.id);
  if (store.transaction(() => rows.mendJson(false))) yield `Session ${log.id} notes git's state and its peers' afresh.`;
  for (const checkout of strandedCheckouts(store, log)) {
    const folder = store.folders.find(checkout.folder);
    if (!folder) {
      store.transaction(() => rows.removeCheckout(checkout.folder));
      yield `Session ${log.id} has lost its folder. To give it one, run \`respool sessions archive\` and \`respool sessions restore <file> <dir>\`.`;
      continue;
    }
    const placed = await folders.use(folder.dir, () => {
      const row = placeOf(log, checkout);
      if (row) store.transaction(() => store.folders.putCheckout(row));
      return row;
    });
    if (!placed) continue;
    const gone = placed.head === checkout.head ? "" : `, since the store has no op ${short(`${checkout.head}`)}`;
    yield `${folder.dir} now stands at op ${short(placed.head)} of branch ${placed.branch}${gone}.`;
  }
}

/** Its own head if that is there, or else the newest point that has the files it last saw, or else its branch's. */
function placeOf(log: Log, checkout: CheckoutRow): CheckoutRow | undefined {
  const { history, index } = log;
  const own = history.findPoint(`${checkout.head}`);
  if (own) return log.branch(own.branch) && { ...checkout, branch: own.branch };
  const branch = log.branch(checkout.branch) ?? log.branch(DEFAULT_BRANCH);
  const recent = index.before(Number.MAX_SAFE_INTEGER, MOST_SEARCHED).map(({ id }) => history.point(id));
  const same = recent.find((point) => point.branch === branch?.name && point.tree === checkout.seen && !point.problem);
  const point = same ?? history.findPoint(branch?.heads[0] ?? "");
  return point && { ...checkout, branch: point.branch, head: point.id, seen: point.tree };
}

/** Has a folder's next capture start from trees that can be read. Gives whether any could not. */
export async function mendFolder(engine: Engine, { id, dir }: FolderRow): Promise<boolean> {
  const { store, folders, following } = engine;
  const isMended = await folders.use(dir, () => {
    const row = store.folders.find(id);
    if (!row) return false;
    const checkouts = checkoutsIn(store, id);
    const headTree = ({ session, head }: CheckoutRow): Hash | undefined =>
      unlessLost(() => store.sessions.get(session).history.point(head).tree);
    const firstWhole = (trees: (Hash | undefined)[]): Hash | undefined =>
      trees.find((tree) => tree && isWhole(store, tree));
    const tree = firstWhole([row.tree, ...checkouts.map(({ seen }) => seen), ...checkouts.map(headTree)]) ?? EMPTY_TREE;
    const lost = store.folders.capturesAfter(id, 0).filter((capture) => !isWhole(store, capture.tree));
    const moved = checkouts.flatMap((checkout) => {
      const seen = firstWhole([checkout.seen, headTree(checkout)]) ?? headTree(checkout) ?? checkout.seen;
      return seen === checkout.seen ? [] : { ...checkout, seen };
    });
    if (tree === row.tree && lost.length + moved.length === 0) return false;
    store.transaction(() => {
      store.folders.put({ ...row, tree });
      for (const { seq } of lost) removeCapture(store.database, id, seq);
      for (const checkout of moved) store.folders.putCheckout(checkout);
    });
    following.leave({ id, dir });
    folders.forget(dir);
    return true;
  });
  const shared = isMended ? store.shares.in(id)?.session : undefined;
  if (shared) await following.attend(store.sessions.get(shared));
  return isMended;
}

/** Whether all its nodes can be read. A lost file does not stop a capture. */
function isWhole({ objects }: Store, tree: Hash): boolean {
  const walk = (): boolean => {
    for (const _ of objectsOfTree(new Trees(objects), `${tree}`, new Set(), () => true));
    return true;
  };
  return unlessLost(walk) ?? false;
}
