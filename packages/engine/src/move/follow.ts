import type { Folder, Plan } from "@respool/checkout";
import { type Change, diffTrees, editTree, type Hash, messageOf, type Point, type Trees } from "@respool/model";
import { type Call, OUTSIDE } from "../call.ts";
import { advanceCheckout, type CaptureOptions, observe } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { retrying } from "./retrying.ts";

/** A checkout follows its branch, but never during a lease or a pause. */
export function mayFollow({ engine, log, at }: Scope): boolean {
  return at !== null && engine.leases.in(at.id).length === 0 && !engine.store.shares.find(log.id)?.paused;
}

/** Whether the folder lacks something of the checkout's own head, which an earlier follow could not write. */
export function hasUnwritten({ checkout, head }: Scope): boolean {
  return checkout !== undefined && checkout.seen !== head.tree;
}

export interface FollowOptions extends CaptureOptions {
  /** Try the unwritten paths again, even if no peer has changed a file since. */
  unwritten?: boolean;
}

/**
 * Brings a checkout to the point of its branch. Edits that are not captured yet are captured first, and so merged.
 * What is written is remembered as written, so it is never captured as new work. The caller has the folder to itself.
 */
export async function follow(scope: Scope, folder: Folder, call: Call, options: FollowOptions = {}): Promise<void> {
  const { store } = scope.engine;
  await retrying(async () => {
    const again = options.unwritten && hasUnwritten(scope);
    if (!(again || scope.isBehind) || !mayFollow(scope)) return;
    // News of the conversation alone needs no look at the disk. If this commit is lost, the next start follows again.
    if (!again && scope.tip.tree === scope.head.tree) return store.transaction(() => setHead(scope, scope.tip), false);

    const present = await observe(scope, folder, call, options);
    store.transaction(present.record);
    // A join must know what is held back, or it would merge that into a version which no peer could compute.
    if ((scope.log.branch(scope.branch)?.heads.length ?? 0) > 1) await scope.engine.screening.catchUp(scope.log);
    if (!mayFollow(scope)) return;
    const { tip } = scope;
    const changes = diffTrees(store.trees, present.disk, tip.tree);
    const plan = await folder.plan(call.work, present.disk, changes, true);
    await folder.move(
      call.work,
      plan,
      () => {},
      () => {
        setHead(scope, tip);
        advanceCheckout(scope, folder, diskAfter(store.trees, present.disk, tip.tree, changes, plan), {
          ...OUTSIDE,
          session: scope.log.id,
        });
      },
    );
  });
}

/** A checkout that cannot follow works on from its own head, and `status` says why. */
export async function tryToFollow(
  scope: Scope,
  folder: Folder | null,
  call: Call,
  options?: FollowOptions,
): Promise<void> {
  if (!folder || !(options?.unwritten || scope.isBehind)) return;
  const { problems } = scope.engine.following;
  try {
    await follow(scope, folder, call, options);
    problems.delete(folder.id);
  } catch (error) {
    call.work.throwIfCancelled();
    problems.set(folder.id, messageOf(error));
  }
}

/** The folder's tree once a lenient plan has taken it from `disk` towards `target`. */
export function diskAfter(
  trees: Trees,
  disk: Hash,
  target: Hash,
  changes: readonly Change[],
  { unwritten }: Plan,
): Hash {
  const left = new Set(unwritten.map(({ path }) => path));
  return left.size === 0
    ? target
    : editTree(
        trees,
        disk,
        changes.filter(({ path }) => !left.has(path)),
      );
}

function setHead({ engine, checkout }: Scope, { id }: Point): void {
  if (checkout) engine.store.folders.putCheckout({ ...checkout, head: id });
}
