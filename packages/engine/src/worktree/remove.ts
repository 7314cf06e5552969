import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { deleteStored, type Folder, type Inventory, removeTree } from "@respool/checkout";
import { listed, type OpId, present, RespoolError } from "@respool/model";
import { toPaste } from "@respool/model/shell-line";
import { Work, type WorktreeRow } from "@respool/store";
import type { Call } from "../call.ts";
import type { Engine } from "../engine.ts";
import { observe, recordThrough } from "../record/capture.ts";
import { catchUpWith } from "../recording/listen.ts";
import type { Scope } from "../scope.ts";
import { scopeIn, worktreesAround } from "./worktrees.ts";

export interface RemovedWorktree {
  name: string;
  dir: string;
  session: string;
  branch: string;
  /** The branch's point, with all that was in the folder. */
  head: OpId;
  /** Ignored and skipped paths that `force` deleted. */
  deleted: string[];
  /** The folder is still there, with something that changed meanwhile or could not be deleted. */
  left: boolean;
}

export interface RemoveOptions {
  /** Also delete what is not stored. */
  force?: boolean;
  /** The command that a refusal suggests, ready to paste, if not `worktree remove --force`. */
  command?: string;
}

/** Captures a worktree, then deletes its folder. Its branch stays. */
export function removeWorktree(
  scope: Scope,
  call: Call,
  name: string,
  options: RemoveOptions = {},
): Promise<RemovedWorktree> {
  return scope.engine.turns.run("worktrees", () => {
    const around = worktreesAround(scope);
    const row =
      around.find((row) => row.name === name) ?? around.find((row) => scopeIn(scope.engine, row).branch === name);
    if (row) return remove(scope.engine, call, row, options);
    throw new RespoolError(
      "UNKNOWN_WORKTREE",
      `There is no worktree "${name}".`,
      "`respool worktree list` shows them.",
    );
  });
}

/** Removes the worktree that has `branch` checked out, if one does. The caller must not be inside `exclusive`. */
export function removeWorktreeOn(
  { engine, log }: Scope,
  call: Call,
  branch: string,
  options: RemoveOptions = {},
): Promise<RemovedWorktree | null> {
  return engine.turns.run("worktrees", async () => {
    const { worktrees } = engine.store;
    const row = worktrees.all().find((row) => row.session === log.id && scopeIn(engine, row).branch === branch);
    return row ? remove(engine, call, row, options) : null;
  });
}

async function remove(
  engine: Engine,
  call: Call,
  row: WorktreeRow,
  { force, command }: RemoveOptions,
): Promise<RemovedWorktree> {
  const { store } = engine;
  const { name, session } = row;
  const scope = scopeIn(engine, row);
  const { dir } = present(scope.at ?? undefined, "a worktree's folder");
  requireIdle(engine, row);
  for (const recording of store.recordings.in(row.folder))
    await catchUpWith(engine, recording, "cut short").catch(() => {});

  return engine.folders.use(dir, async (folder) => {
    requireIdle(engine, row);
    const inventory = await captureAll(engine, call, row, folder);
    const deleted = inventory?.unstored ?? [];
    if (deleted.length > 0 && !force) {
      const message = `Removing the worktree ${name} would delete what is not captured: ${listed(deleted, 10)}.`;
      const hint = `Move out what you need, or run ${command ?? toPaste("respool worktree remove", [name], ["--force"])}. Nothing was deleted.`;
      throw new RespoolError("UNCAPTURED_FILES", message, hint);
    }
    call.work.throwIfCancelled();

    // The folder is forgotten first, so that no capture can take a deletion that was cut short for the agent's work.
    const { branch } = scope;
    const recordings = store.recordings.in(row.folder);
    store.transaction(() => store.worktrees.remove(row.folder));
    for (const { key } of recordings) engine.tails.forget(key);
    engine.following.problems.delete(row.folder);
    engine.folders.forget(dir);
    // Even `force` deletes only what was listed, and not what is written meanwhile.
    for (const path of deleted) await removeTree(join(dir, path)).catch(() => {});
    if (inventory) await deleteStored(dir, inventory, new Work());
    return { name, dir, session, branch, head: scope.on(branch).tip.id, deleted, left: existsSync(dir) };
  });
}

/** Records the folder in every session that works there, and lists what is in it. Null if it was deleted by hand. */
async function captureAll(engine: Engine, call: Call, row: WorktreeRow, folder: Folder): Promise<Inventory | null> {
  const { store } = engine;
  const isThere = lstatSync(folder.dir, { throwIfNoEntry: false })?.isDirectory() === true;
  const credit = { author: row.name, session: row.session };
  for (const { id } of store.sessions.byActivity(folder.id)) {
    const scope = scopeIn(engine, { session: id, folder: folder.id });
    const last = { capture: folder.captured, tree: folder.tree, git: null };
    if (isThere) store.transaction((await observe(scope, folder, call, { scan: true, credit })).record);
    else store.transaction(() => recordThrough(scope, row.name, last));
  }
  return isThere ? folder.inventory(call.work, row.settings) : null;
}

function requireIdle({ leases }: Engine, { folder, name }: WorktreeRow): void {
  const authors = [...new Set(leases.in(folder).map(({ author }) => author))];
  if (authors.length === 0) return;
  const message = `The worktree ${name} is in use: a tool of ${listed(authors)} is running there.`;
  const hint = "Wait for it to end. The lease of an agent that crashed ends by itself, or with `respool stop`.";
  throw new RespoolError("WORKTREE_BUSY", message, hint);
}
