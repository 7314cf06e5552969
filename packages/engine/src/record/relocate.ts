import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RespoolError, systemCode } from "@respool/model";
import type { FolderRow } from "@respool/store";
import type { Call } from "../call.ts";
import type { Engine } from "../engine.ts";
import { realPath } from "../host-paths.ts";
import { folderAround } from "../locate.ts";
import { movedTo } from "../moved-folders.ts";
import { holdOn } from "../share/hold.ts";
import { requireRecordable, type Started, start } from "./start.ts";

export interface Relocated {
  from: string;
  dir: string;
  sessions: string[];
  warnings: string[];
}

/**
 * Says where a checkout's folder now is. Without `from`, that is the recorded folder that was renamed to `dir`, or else
 * the one recorded at `dir`, whatever now stands there. No file is touched, and no op is added.
 */
export function relocate(engine: Engine, call: Call, request: { dir: string; from?: string }): Promise<Relocated> {
  return inTurn(engine, async () => {
    const { folder, dir } = choose(engine, request);
    requireRecordable(engine, dir);
    if (!existsSync(dir) || !statSync(dir).isDirectory())
      throw new RespoolError("BAD_PATH", `${dir} is not a folder.`, "Name the place where the files now are.");
    const warnings = dir === folder.dir ? [] : await setAsideIfReplaced(engine, call, dir);
    if (dir !== folder.dir) await repoint(engine, folder, dir);
    warnings.push(...(await accept(engine, call, dir)));
    await attendShared(engine, folder);
    const sessions = engine.store.sessions.byActivity(folder.id).map(({ id }) => id);
    return { from: folder.dir, dir, sessions, warnings };
  });
}

/** Starts a session because someone asked for one in this very folder, even if it has taken another's place. */
export async function init(
  engine: Engine,
  call: Call,
  request: { dir?: string; name?: string },
): Promise<Started & { warnings: string[] }> {
  const warnings: string[] = [];
  if (request.dir !== undefined) {
    const dir = requireRecordable(engine, request.dir);
    if (engine.store.folders.at(dir)) warnings.push(...(await setAsideIfReplaced(engine, call, dir)));
    const moved = movedTo(engine, dir);
    // A project that was renamed keeps its sessions. One that was put aside for another is a copy, and starts afresh.
    if (moved?.dir === dir && !existsSync(moved.folder.dir) && !engine.store.folders.at(dir)) {
      warnings.push(`This folder was recorded at ${moved.folder.dir}. Its sessions have come along.`);
      warnings.push(...(await relocate(engine, call, { dir })).warnings);
    }
  }
  return { ...(await start(engine, call, request)), warnings };
}

/** Whatever holds several folders at once takes this turn first. */
function inTurn<T>(engine: Engine, task: () => Promise<T>): Promise<T> {
  return engine.turns.run("worktrees", task);
}

function choose(engine: Engine, request: { dir: string; from?: string }): { folder: FolderRow; dir: string } {
  const dir = realPath(request.dir);
  if (request.from !== undefined) {
    // The old path may by now be, or lead through, a symlink to the new one.
    const names = [request.from, join(realPath(dirname(request.from)), basename(request.from))];
    const folder = names.flatMap((name) => engine.store.folders.at(name) ?? [])[0];
    if (folder) return { folder, dir };
    throw new RespoolError(
      "NO_CHECKOUT",
      `No folder is recorded at ${request.from}.`,
      "`respool sessions` lists them.",
    );
  }
  const [moved, around] = [movedTo(engine, dir), folderAround(engine, dir)];
  if (moved && moved.dir.length >= (around?.dir.length ?? 0)) return moved;
  if (around) return { folder: around, dir: around.dir };
  const hint = "If it is a copy, or came from another disk, give its old path: `respool relocate <from>`.";
  throw new RespoolError("NO_CHECKOUT", `No recorded folder was renamed to ${dir}.`, hint);
}

/** Frees a path from a checkout whose folder is no longer the one there. It stays listed, and can be relocated. */
export async function setAsideIfReplaced(engine: Engine, call: Call, dir: string): Promise<string[]> {
  const { folders } = engine.store;
  return engine.folders.use(dir, async (open) => {
    const folder = folders.at(dir);
    if (!folder || !(await isReplaced(() => open.roots.isFamiliar() || open.observe(call.work)))) return [];
    let aside = `${dir} (replaced)`;
    for (let count = 2; folders.at(aside) || existsSync(aside); count++) aside = `${dir} (replaced ${count})`;
    setDir(engine, folder, aside);
    return [`Another folder was recorded here before. Its sessions are kept, and listed under "${aside}".`];
  });
}

function repoint(engine: Engine, folder: FolderRow, dir: string): Promise<void> {
  return engine.folders.use(folder.dir, () =>
    engine.folders.use(dir, () => {
      if (engine.store.folders.at(dir)) {
        const hint = "Remove those with `respool sessions remove`, or move the folder to a path that has none.";
        throw new RespoolError("BAD_PATH", `${dir} is already recorded, in sessions of its own.`, hint);
      }
      setDir(engine, folder, dir);
    }),
  );
}

/** Call while nothing else works in the folder. */
function setDir(engine: Engine, folder: FolderRow, dir: string): void {
  const { store, following, folders } = engine;
  store.transaction(() => {
    store.folders.setDir(folder.id, dir);
    store.sizes.forgetPaths();
  });
  following.leave(folder);
  following.problems.delete(folder.id);
  for (const path of [folder.dir, dir]) folders.forget(path);
}

/** Takes what stands at `dir` for the recorded folder. Where its files are others, peers get none until `sync`. */
function accept(engine: Engine, call: Call, dir: string): Promise<string[]> {
  const { store } = engine;
  return engine.folders.use(dir, async (folder) => {
    const differs = await isReplaced(() => folder.roots.isFamiliar() || folder.observe(call.work));
    const share = store.shares.in(folder.id);
    store.transaction(() => {
      folder.roots.accept();
      if (differs && share) store.shares.put({ ...share, paused: holdOn(share) ?? "its folder was replaced" });
    });
    await folder.recover();
    if (!differs) return [];
    const sharing = share ? " Sharing is paused until `respool sync`." : "";
    return [`Its files may differ from those recorded. \`respool status\` shows how.${sharing}`];
  });
}

async function attendShared({ store, following }: Engine, { id }: FolderRow): Promise<void> {
  const share = store.shares.in(id);
  if (share) await following.attend(store.sessions.get(share.session));
}

async function isReplaced(look: () => unknown): Promise<boolean> {
  try {
    await look();
    return false;
  } catch (error) {
    if (systemCode(error) === "FOLDER_REPLACED") return true;
    if (systemCode(error) === "FOLDER_MISSING") return false;
    throw error;
  }
}
