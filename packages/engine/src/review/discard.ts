import { type Body, type History, messageOf, type OpId } from "@respool/model";
import { toPaste } from "@respool/model/shell-line";
import { endBranch, requireDeletable, startBranch } from "../branch/branches.ts";
import { type Call, settle } from "../call.ts";
import { afterCapture } from "../record/after-capture.ts";
import { isLive, type Scope } from "../scope.ts";
import { addWorktree } from "../worktree/add.ts";
import { type RemovedWorktree, type RemoveOptions, removeWorktreeOn } from "../worktree/remove.ts";
import { targetFor } from "./source.ts";

export interface Discarded {
  op: OpId;
  branch: string;
  head: OpId;
  removed: string[];
  warnings: string[];
}

/** A discard, as undo and redo meet it. */
export type Discard = Pick<Body<"review.discarded">, "source" | "head"> & { op: OpId };

/** Captures and removes a branch's worktree, and takes the branch away. The op goes on the branch that stays, to be undone there. */
export async function discard(
  scope: Scope,
  call: Call,
  { source, force }: { source: string; force?: boolean },
): Promise<Discarded> {
  const target = targetFor(scope, source);
  const worktree = await vacate(target, call, source, {
    force,
    command: toPaste("respool discard", [source], ["--force"]),
  });
  return afterCapture(target, call, {}, () => {
    const { was: head } = endBranch(target, call.author, source);
    const { id: op } = target.add(call.author, { kind: "review.discarded", body: { source, head } });
    if (worktree) scope.engine.store.gates.putDiscarded(op, worktree);
    const warnings = worktree?.left ? [`${worktree.dir} is still there, with files that could not be removed.`] : [];
    if (target !== scope)
      warnings.push(
        `The discard is on ${target.branch}, by ${call.author}. To undo it there, add \`--author\` with that name.`,
      );
    return settle(call, {
      op,
      branch: source,
      head,
      removed: worktree && !worktree.left ? [worktree.dir] : [],
      warnings,
    });
  });
}

/** Removes a branch's worktree, once it is sure that nothing else keeps the branch. */
export function vacate(
  scope: Scope,
  call: Call,
  branch: string,
  options?: RemoveOptions,
): Promise<RemovedWorktree | null> {
  const worktrees = scope.engine.store.worktrees.all().filter(({ session }) => session === scope.log.id);
  requireDeletable(
    scope,
    branch,
    worktrees.map(({ folder }) => folder),
  );
  return removeWorktreeOn(scope, call, branch, options);
}

/** The discard that an op is, or that it undoes or redoes. */
export function discardBehind(history: History, id: OpId): Discard | undefined {
  for (let op = id; ; ) {
    const { kind, body } = history.reading(op);
    if (kind === "review.discarded") return { op, source: body.source, head: body.head };
    if (!("inverts" in body)) return undefined;
    op = body.inverts;
  }
}

/** Gives a discarded branch its name back, and gives warnings. `inverts` is the discard or its redo. Call in a transaction. */
export function restoreBranch(scope: Scope, author: string, { op, source, head }: Discard, inverts: OpId): string[] {
  const { log } = scope;
  if (isLive(log, source) || log.index.withLabel(source))
    return [
      `The name ${source} is in use again. For the discarded work, run \`respool branch <name> ${head.slice(0, 12)}\`.`,
    ];
  // Between an undo and a redo, the branch may have gone on.
  const start = (inverts === op && log.history.findPoint(head)) || scope.on(source).tip;
  startBranch(scope, author, source, start);
  return [];
}

/** Makes again the worktree that a discard removed, and gives warnings. */
export async function restoreWorktree(
  scope: Scope,
  { author, work }: Call,
  { op, source }: Discard,
): Promise<string[]> {
  const worktree = scope.engine.store.gates.discarded(op);
  if (!worktree || source !== `agent/${worktree.name}`) return [];
  return addWorktree(scope, { author, work }, worktree).then(
    () => [],
    (error: unknown) => [
      `${source} is back, but not its worktree. ${messageOf(error)} \`respool worktree add\` makes one.`,
    ],
  );
}
