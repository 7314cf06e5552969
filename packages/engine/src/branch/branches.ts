import { compareText, effectBetween, type OpId, type Point, RespoolError, requireRefName } from "@respool/model";
import { toPaste } from "@respool/model/shell-line";
import { type Call, settle } from "../call.ts";
import { DEFAULT_BRANCH } from "../locate.ts";
import { countMessages } from "../read/context.ts";
import { afterCapture } from "../record/after-capture.ts";
import { isProtected, requireUnprotected } from "../review/protection.ts";
import { isLive, type Scope, unknownBranch } from "../scope.ts";
import { tasksOf } from "../task/tasks.ts";

export interface BranchSummary {
  name: string;
  head: OpId;
  current: boolean;
  messages: number;
  /** The folders that have it checked out. */
  checkouts: string[];
  protected?: true;
}

export function branches(scope: Scope): { branches: BranchSummary[] } {
  const { log, engine } = scope;
  const live = log.branches().filter(({ name }) => isLive(log, name));
  const summaries = live.map(({ name }) => {
    const tip = scope.on(name).tip;
    const checkouts = engine.store.folders.checkoutsOf(log.id).filter(({ branch }) => branch === name);
    const dirs = checkouts.map(({ folder }) => engine.store.folders.find(folder)?.dir ?? "");
    return {
      name,
      head: tip.id,
      current: name === scope.branch,
      messages: countMessages(log.history, tip),
      checkouts: dirs,
      protected: isProtected(scope, name) || undefined,
    };
  });
  return { branches: summaries.sort((a, b) => compareText(a.name, b.name)) };
}

/** Captures, then starts a branch at `from`, or at the present. The checkout stays where it is. */
export async function createBranch(
  scope: Scope,
  call: Call,
  { name, from }: { name: string; from?: string },
): Promise<{ op: OpId; name: string }> {
  const start = from === undefined || from === "HEAD" ? undefined : scope.resolve(from);
  return afterCapture(scope, call, {}, () =>
    settle(call, { op: startBranch(scope, call.author, name, start ?? scope.head).id, name }),
  );
}

/** Appends a branch's first op. A name that was deleted goes on from its old ops, so that they are no head. Call in a transaction. */
export function startBranch(scope: Scope, author: string, name: string, start: Point): Point {
  requireFreeName(scope, name);
  requireUnprotected(scope, name);
  const branch = scope.on(name);
  if (!scope.log.branch(name)?.heads.length)
    return branch.addAfter(start.id, author, { kind: "branch.created", body: {} });
  return branch.add(author, {
    kind: "branch.created",
    body: { to: start.id, ...effectBetween(scope.log.history, branch.head, start) },
  });
}

export function requireFreeName({ log }: Scope, name: string): void {
  if (/\s|^-/.test(requireRefName(name))) {
    throw new RespoolError(
      "BAD_REQUEST",
      `"${name}" cannot name a branch.`,
      "Choose a name with no spaces, that does not start with `-`.",
    );
  }
  const taken = isLive(log, name) ? "branch" : log.index.withLabel(name) && "checkpoint";
  if (taken) throw new RespoolError("BRANCH_EXISTS", `A ${taken} is already called "${name}".`, "Choose another name.");
}

/** Takes a branch's name away. Its ops stay, and work that was concurrent with this brings it back. */
export function deleteBranch(scope: Scope, call: Call, name: string): { op: OpId; name: string; was: OpId } {
  return scope.engine.store.transaction(() => settle(call, endBranch(scope, call.author, name)));
}

/** Appends a branch's last op. Call in a transaction. */
export function endBranch(scope: Scope, author: string, name: string): { op: OpId; name: string; was: OpId } {
  requireDeletable(scope, name);
  const branch = scope.on(name);
  const was = branch.head.id;
  return { op: branch.add(author, { kind: "branch.deleted", body: {} }).id, name, was };
}

/** `leaving` has the folders that are about to give the branch up. */
export function requireDeletable(scope: Scope, name: string, leaving: readonly string[] = []): void {
  const { log, engine } = scope;
  if (!isLive(log, name)) throw unknownBranch(name);
  const checkouts = engine.store.folders.checkoutsOf(log.id);
  const inUse =
    checkouts.length > 0
      ? checkouts.some(({ branch, folder }) => branch === name && !leaving.includes(folder))
      : engine.store.sessions.currentBranch(log.id) === name;
  const task = tasksOf(log).find(({ branch, state }) => branch === name && state === "running");
  if (name === DEFAULT_BRANCH)
    throw new RespoolError("BRANCH_IN_USE", `Every session keeps its branch ${name}.`, "Rewind it instead.");
  const worktree = checkouts.find(({ branch, folder }) => branch === name && engine.store.worktrees.in(folder));
  if (inUse)
    throw new RespoolError(
      "BRANCH_IN_USE",
      `The branch ${name} is checked out.`,
      worktree && !leaving.includes(worktree.folder)
        ? `Run ${toPaste("respool discard", [name])}, which removes its worktree too.`
        : "Run `respool switch` to leave it first.",
    );
  if (task)
    throw new RespoolError(
      "BRANCH_IN_USE",
      `The task ${task.name} is running on ${name}.`,
      `Run ${toPaste("respool task finish", [task.name], ["--cancelled"])} first.`,
    );
  requireUnprotected(scope, name);
}
