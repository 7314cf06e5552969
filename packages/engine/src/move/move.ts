import { type Folder, inTheWay, type Plan, type Skipped } from "@respool/checkout";
import { type Change, type ChatDifference, editTree, type OpId, placeKey } from "@respool/model";
import { type Call, settle } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import { advanceCheckout, observe, type Present } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { diskAfter, tryToFollow } from "./follow.ts";
import { retrying } from "./retrying.ts";

/** What every move reports. */
export interface Moved {
  changed: ChangedPath[];
  messages: { added: number; removed: number };
  skipped: Skipped[];
}

/** What a use case decides to do, given the present. */
export interface Move<T> {
  /** From the present tree. */
  changes: Change[];
  chat?: ChatDifference;
  /** Refuse if a path would be left alone, where a rewind goes on without it. */
  whole?: boolean;
  /** Appends the op and gives the result. It runs in the transaction that ends the move. */
  commit(moved: Moved): T;
  /** If given, the move is checked against the disk but not made, and this gives the result. */
  preview?: (moved: Moved) => T;
}

/**
 * The one path by which files reach a checkout: capture the present, plan the difference, write it, and append the op.
 * Chat and files both move, or neither does. If the disk changes meanwhile, it starts again.
 */
export function move<T>(
  scope: Scope,
  call: Call,
  ifHead: OpId | undefined,
  prepare: () => (present: Present) => Move<T>,
): Promise<T> {
  return scope.exclusive(async (folder) => {
    await tryToFollow(scope, folder, call);
    scope.requireHead(ifHead);
    // Refs are read once, before any capture can move the head.
    const decide = prepare();
    return retrying(async () => {
      const present = await observe(scope, folder, call);
      return carryOut(scope, folder, call, present, decide(present));
    });
  });
}

async function carryOut<T>(
  scope: Scope,
  folder: Folder | null,
  call: Call,
  present: Present,
  decided: Move<T>,
): Promise<T> {
  const { store } = scope.engine;
  const { changes, chat } = decided;
  const plan: Plan = (await folder?.plan(call.work, present.disk, changes)) ?? { steps: [], spared: [], unwritten: [] };
  if (decided.whole && plan.spared[0]) throw inTheWay(plan.spared[0].path, plan.spared[0].path, plan.spared[0].reason);
  const skipped = [...plan.spared, ...plan.unwritten];
  const spared = new Set(skipped.map(({ path }) => path));
  const moved: Moved = {
    changed: changedPaths(changes).filter(({ path }) => !spared.has(path)),
    messages: { added: chat?.added.length ?? 0, removed: new Set(chat?.removed.map(placeKey)).size },
    skipped,
  };
  if (decided.preview) return decided.preview(moved);

  call.work.throwIfCancelled();
  if (!folder) return store.transaction(() => settle(call, decided.commit(moved)));
  return folder.move(call.work, plan, present.record, () => {
    const others = folder.skipped().filter(({ path }) => !spared.has(path));
    const result = decided.commit({ ...moved, skipped: [...skipped, ...others] });
    const target = present.disk === present.tree ? scope.head.tree : editTree(store.trees, present.disk, changes);
    const disk = diskAfter(store.trees, present.disk, target, changes, plan);
    advanceCheckout(scope, folder, disk, { author: call.author, session: scope.log.id });
    return settle(call, result);
  });
}
