import { diffTrees, editTree, foldOp, type Hash, hashOf, invert, type Objects, type OpId, Trees } from "@respool/model";
import type { Log } from "@respool/store";
import { unlessLost } from "@respool/store/repair";
import { over } from "../verify/points.ts";
import type { Search } from "./search.ts";

const PAGE = 200;

/**
 * Trees that read from the store, and store any node that it cannot give. One that a lost node hides is not known to be
 * wanted yet, and a node holds no content.
 */
export function mendingTrees({ store: { objects } }: Search): Trees {
  const mending: Objects = {
    has: () => false,
    get: (hash) => objects.get(hash),
    put: (content) => objects.put(content),
  };
  return new Trees(mending);
}

/** Tree nodes from the changes that ops list, forwards and then backwards, and lists of changes from the trees. */
export async function fromOps(search: Search): Promise<void> {
  const { store, work } = search;
  const [lacksNodes, lacksBodies] = [search.has("node"), search.has("body")];
  for (const { id: session } of lacksNodes || lacksBodies ? store.sessions.byActivity() : []) {
    const log = store.sessions.get(session);
    if (!ailsFrom(search, log)) continue;
    for (const id of lacksNodes ? log.index.all() : []) {
      unlessLost(() => foldOp(over(log.history, mendingTrees(search)).fresh, log.history.op(id)));
      await work.advance();
    }
    for (let page = lacksNodes ? log.index.before(Number.MAX_SAFE_INTEGER, PAGE) : []; page.length > 0; ) {
      for (const { id } of page) {
        unlessLost(() => takeBack(search, log, id));
        await work.advance();
      }
      page = log.index.before(page.at(-1)?.seq ?? 0, PAGE);
    }
    for (const [hash, { kind, path }] of search.lost)
      if (kind === "body") unlessLost(() => listChanges(search, log, path, hash));
  }
}

function ailsFrom(search: Search, log: Log): boolean {
  return !search.wantedBy(log.id).next().done;
}

/** The first op names its tree without listing it, so its nodes can only come from later ones. */
function takeBack(search: Search, { history }: Log, id: OpId): void {
  const [{ tree, parents }, reading] = [history.point(id), history.reading(id)];
  if (parents.length !== 1 || reading.kind === "message.appended") return;
  editTree(mendingTrees(search), tree, (reading.body.changes ?? []).map(invert));
}

/** The body of a plain capture follows from the trees before and after it. */
function listChanges(search: Search, { history }: Log, id: OpId, body: Hash): void {
  const point = history.findPoint(id);
  const [parent] = point?.kind === "file.patched" ? point.parents : [];
  if (!point || parent === undefined) return;
  const changes = diffTrees(history.trees, history.point(parent).tree, point.tree);
  const content = Buffer.from(JSON.stringify({ changes }));
  if (hashOf(content) === body) search.store.objects.put(content);
}
