import { type Folder, gapAt, type Skipped } from "@respool/checkout";
import {
  type Action,
  absenceOf,
  type Change,
  diffTrees,
  editTree,
  type GitState,
  type Hash,
  mergeTrees,
  visibleChanges,
} from "@respool/model";
import type { CaptureRow, CheckoutRow, Log, Mark, Store } from "@respool/store";
import type { Call, Credit } from "../call.ts";
import type { Scope } from "../scope.ts";
import { holdIfRisky } from "../share/hold.ts";

export interface CaptureOptions {
  scan?: boolean;
  /** Who gets the credit when no lease is held. Defaults to the caller. */
  credit?: Credit;
}

/** The present state of a checkout: read and stored, but not in the log until `record`. A refusal can still change nothing. */
export interface Present {
  /** The session's tree once this is recorded. */
  tree: Hash;
  /** The folder's tree. It lacks entries that could not be written there. */
  disk: Hash;
  git: GitState | null;
  /** The ops that `record` will append. */
  ops: { author: string; action: Action }[];
  /** How the tree differs from the head's. */
  changes: Change[];
  /** Call in a transaction, at most once. */
  record(): void;
}

/** Reads what has changed in the folder since this session last looked, be it the caller's work or another session's. */
export async function observe(
  scope: Scope,
  folder: Folder | null,
  call: Call,
  options: CaptureOptions = {},
): Promise<Present> {
  const { store, leases } = scope.engine;
  const disk = await folder?.observe(call.work, options.scan);
  const [checkout, start] = [scope.checkout, scope.head.tree];
  if (!folder || !checkout || !disk)
    return { tree: start, disk: start, git: null, ops: [], changes: [], record: () => {} };

  const caller = { author: call.author, session: scope.log.id };
  const credit = leases.creditFor(folder.id, caller, options.credit ?? caller);
  const captures: Omit<CaptureRow, "seq">[] =
    checkout.absorbed < folder.captured ? store.folders.capturesAfter(folder.id, checkout.absorbed) : [];
  captures.push({ tree: disk, ...credit });

  const git = folder.git();
  const { ops, tree, patches, gitMoved } = opsFor(scope, checkout, captures, git, credit.author);
  const changes = patches.length > 1 ? diffTrees(store.trees, start, tree) : (patches[0] ?? []);
  const record = (): void => {
    if (ops.length > 0) holdIfRisky(scope, { from: checkout.git, to: git }, tree, changes);
    for (const { author, action } of ops) scope.add(author, action);
    advanceCheckout(scope, folder, disk, credit, (gitMoved && git) || undefined);
  };
  return { tree, disk, git, ops, changes, record };
}

/** Records the folder's captures up to one that was kept for later, and leaves the rest. Call in a transaction. */
export function recordThrough(scope: Scope, author: string, mark: Pick<Mark, "capture" | "tree" | "git">): void {
  const { folders, trees } = scope.engine.store;
  const { checkout } = scope;
  if (!checkout || checkout.absorbed > mark.capture) return;
  const captures = folders.capturesAfter(checkout.folder, checkout.absorbed).filter(({ seq }) => seq <= mark.capture);
  const { ops, tree, gitMoved } = opsFor(scope, checkout, captures, mark.git, author);
  if (captures.length === 0 && !gitMoved) return;
  holdIfRisky(scope, { from: checkout.git, to: mark.git }, tree, diffTrees(trees, scope.head.tree, tree));
  for (const op of ops) scope.add(op.author, op.action);
  const git = gitMoved ? mark.git : checkout.git;
  folders.putCheckout({ ...checkout, head: scope.head.id, absorbed: mark.capture, seen: mark.tree, git });
  folders.dropAbsorbedCaptures(checkout.folder);
}

/** The ops that take a checkout through `captures`, and to where git stands. A move of git is credited to `mover`. */
function opsFor(
  scope: Scope,
  checkout: CheckoutRow,
  captures: readonly Omit<CaptureRow, "seq">[],
  git: GitState | null,
  mover: string,
): Pick<Present, "ops" | "tree"> & { patches: Change[][]; gitMoved: boolean } {
  const { store } = scope.engine;
  const ops: Present["ops"] = [];
  const patches: Change[][] = [];
  const gitMoved = git !== null && (git.branch !== checkout.git?.branch || git.commit !== checkout.git?.commit);
  if (gitMoved)
    ops.push({ author: mover, action: { kind: "git.moved", body: { git: { ...git, folder: checkout.folder } } } });

  let [seen, tree] = [checkout.seen, scope.head.tree];
  for (const [index, { tree: captured, author, session }] of captures.entries()) {
    const next = captures[index + 1];
    if (captured === seen || (next?.author === author && next.session === session)) continue;
    // Where a peer's change could not be written, an edit was made without seeing it, and must not take it back.
    const after = mergeTrees(store.trees, baseOf(store, seen, tree, captured), tree, captured);
    const changes = diffTrees(store.trees, tree, after);
    const body = session === null || session === scope.log.id ? { changes } : { changes, session };
    if (changes.length > 0) ops.push({ author, action: { kind: "file.patched", body } });
    patches.push(changes);
    [seen, tree] = [captured, after];
  }
  return { ops, tree, patches, gitMoved };
}

/** What the edits from `seen` to `captured` are merged against. They replace purged content, which nobody could merge with. */
function baseOf({ trees, objects }: Store, seen: Hash, tree: Hash, captured: Hash): Hash {
  if (seen === tree || objects.absences.isEmpty) return seen;
  const edits = diffTrees(trees, seen, captured).map(({ path }) => ({ path, after: trees.entry(tree, path) }));
  const purged = edits.filter(({ after }) => (absenceOf(objects, after) ?? "withheld") !== "withheld");
  // Where a file meets a folder, the plain merge finds a place for each.
  return editTree(trees, seen, purged, () => {});
}

/** Notes that the folder now holds `tree`, and that this session's log says so. Call in a transaction. */
export function advanceCheckout(scope: Scope, folder: Folder, tree: Hash, credit: Credit, git?: GitState): void {
  const { folders } = scope.engine.store;
  const behind = scope.checkout?.absorbed !== folder.captured;
  advanceFolder(scope, folder, tree, credit);
  const checkout = scope.checkout;
  if (!checkout || (checkout.absorbed === folder.captured && !git)) return;
  folders.putCheckout({ ...checkout, absorbed: folder.captured, seen: tree, git: git ?? checkout.git });
  if (behind) folders.dropAbsorbedCaptures(folder.id);
}

/** Notes that the folder now holds `tree`, for every session but `log` to record in its turn. Call in a transaction. */
export function advanceFolder(
  { engine, log }: Pick<Scope, "engine"> & { log?: Log },
  folder: Folder,
  tree: Hash,
  credit: Credit,
): void {
  const changed = tree !== folder.tree;
  folder.advance(tree);
  if (changed) engine.store.folders.addCapture(folder.id, log?.id ?? null, { seq: folder.captured, tree, ...credit });
}

/** What `status` would list as skipped, if the last move left something of the head unwritten. Otherwise nothing. */
export function skippedIfUnwritten(scope: Scope, folder: Folder | null): Skipped[] {
  const [disk, { tree }] = [scope.checkout?.seen, scope.head];
  return disk === undefined || disk === tree ? [] : skippedIn(scope, folder, { disk, tree });
}

/** What the checkout does not capture, and what its session holds that could not be written there. */
export function skippedIn(
  { engine }: Scope,
  folder: Folder | null,
  { disk, tree }: Pick<Present, "disk" | "tree">,
): Skipped[] {
  const { trees, objects } = engine.store;
  const differing = new Map(visibleChanges(diffTrees(trees, disk, tree)).map(({ path, after }) => [path, after]));
  return (folder?.skipped([...differing.keys()]) ?? []).map((skipped) => {
    const absence = absenceOf(objects, differing.get(skipped.path));
    return absence ? gapAt(skipped.path, absence) : skipped;
  });
}
