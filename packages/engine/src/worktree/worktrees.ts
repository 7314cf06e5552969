import { existsSync } from "node:fs";
import { type OpId, present, RespoolError } from "@respool/model";
import { toPaste } from "@respool/model/shell-line";
import type { WorktreeRow } from "@respool/store";
import type { Engine } from "../engine.ts";
import { folderAround, type Where } from "../locate.ts";
import { Scope } from "../scope.ts";

export interface WorktreeSummary {
  name: string;
  dir: string;
  session: string;
  branch: string;
  head: OpId;
  /** Its folder was deleted by hand. */
  missing: boolean;
  /** The authors that hold a lease there. */
  running: string[];
}

export function worktrees(scope: Scope): { worktrees: WorktreeSummary[] } {
  return { worktrees: worktreesAround(scope).map((row) => summaryOf(scope.engine, row)) };
}

/** The session's worktrees, then those that other sessions made from the same folder. */
export function worktreesAround({ engine, log, at }: Scope): WorktreeRow[] {
  const [all, here] = [engine.store.worktrees.all(), at && originOf(engine, at.id)];
  const others = all.filter(({ session, origin }) => session !== log.id && origin !== null && origin === here);
  return [...all.filter(({ session }) => session === log.id), ...others];
}

export function summaryOf(engine: Engine, row: WorktreeRow): WorktreeSummary {
  const { at, branch, tip } = scopeIn(engine, row);
  const dir = at?.dir ?? "";
  const running = [...new Set(engine.leases.in(row.folder).map(({ author }) => author))];
  return { name: row.name, dir, session: row.session, branch, head: tip.id, missing: !existsSync(dir), running };
}

/** A session's checkout in a folder. */
export function scopeIn(engine: Engine, { session, folder }: Pick<WorktreeRow, "session" | "folder">): Scope {
  const { folders, sessions } = engine.store;
  const { branch } = present(folders.checkout(session, folder), "a worktree's checkout");
  return new Scope(engine, sessions.get(session), branch, folders.find(folder) ?? null);
}

/** The id of the folder that a worktree was made from, through any worktrees between. Any other folder is its own origin. */
export function originOf(engine: Engine, folder: string): string {
  return engine.store.worktrees.in(folder)?.origin ?? folder;
}

/** Who acts when a request names no author: in a worktree, its name. */
export function authorAt(engine: Engine, { checkout, cwd }: Where): string | undefined {
  const path = checkout ?? cwd;
  const folder = path === undefined ? undefined : folderAround(engine, path);
  return folder && engine.store.worktrees.in(folder.id)?.name;
}

/** Refuses to check `branch` out if that would leave it in a worktree and in another folder too. */
export function requireUnshared({ engine, log, at }: Scope, branch: string, inNewWorktree = false): void {
  const { folders, worktrees } = engine.store;
  const inWorktree = inNewWorktree || (at !== null && worktrees.in(at.id) !== undefined);
  for (const { folder, branch: held } of folders.checkoutsOf(log.id)) {
    const worktree = worktrees.in(folder);
    if (held !== branch || !(inWorktree || worktree)) continue;
    const leave = worktree ? toPaste("respool worktree remove", [worktree.name]) : "`respool switch` there";
    const message = `The branch ${branch} is checked out in ${folders.find(folder)?.dir}.`;
    throw new RespoolError("BRANCH_IN_USE", message, `Work there, or run ${leave} first.`);
  }
}
