import { dirname } from "node:path";
import { listed, RespoolError } from "@respool/model";
import type { FolderRow, Log } from "@respool/store";
import type { Engine } from "./engine.ts";
import { realPath } from "./host-paths.ts";
import { movedTo } from "./moved-folders.ts";
import { isLive, Scope, unknownBranch } from "./scope.ts";
import { sessionFor } from "./worktree/elsewhere.ts";

export const DEFAULT_BRANCH = "main";
/** Stands for the most recently active session in the caller's folder. */
const CURRENT = "current";

export interface Where {
  branch?: string;
  checkout?: string;
  cwd?: string;
}

/** What a request does, which decides how sure of its target we must be. One that works `aside` captures, and writes elsewhere. */
export type Access = "read" | "aside" | "write" | "move";

/** Finds the session, branch and checkout that a request means. `about` is the branch that it judges or brings in. */
export function locate(engine: Engine, session: string, where: Where, access: Access, about?: string): Scope {
  const { folders, worktrees } = engine.store;
  const path = where.checkout ?? where.cwd;
  const folder = path === undefined ? undefined : folderAround(engine, path);
  if (!folder && (session === CURRENT || where.checkout !== undefined)) throw noCheckout(engine, path);
  const log =
    folder && session === CURRENT
      ? currentSession(engine, folder, access, where.branch ?? about)
      : sessionNamed(engine, session);

  if (where.branch !== undefined && !isLive(log, where.branch)) throw unknownBranch(where.branch);
  const checkouts = folders.checkoutsOf(log.id);
  const here = checkouts.filter((checkout) => checkout.folder === folder?.id);
  if (where.checkout !== undefined && here.length === 0) {
    throw new RespoolError(
      "NO_CHECKOUT",
      `Session ${log.id} has no checkout at ${path}.`,
      "Run `respool sessions` to see its folders.",
    );
  }
  const onBranch = ({ branch }: { branch: string }): boolean => (where.branch ?? branch) === branch;
  const possible = here.some(onBranch) ? here : checkouts.filter(onBranch);
  // Only a write has to choose between the original folder and its worktrees.
  const prefersOriginal = possible.length > 1 && (access === "read" || access === "aside");
  const candidates = prefersOriginal ? possible.filter(({ folder }) => !worktrees.in(folder)) : possible;
  if (candidates.length > 1 && access !== "read" && where.branch === undefined) {
    const dirs = candidates.map((checkout) => folders.find(checkout.folder)?.dir ?? "");
    throw new RespoolError(
      "AMBIGUOUS_CHECKOUT",
      `The session has several checkouts: ${listed(dirs)}.`,
      "Name a `checkout` or a `branch`.",
    );
  }
  const [checkout] = candidates.length === 1 ? candidates : [];
  const at = checkout && folders.find(checkout.folder);
  const shared = at && access !== "read" ? engine.store.shares.in(at.id)?.session : undefined;
  if (at && shared && shared !== log.id) throw folderShared(at.dir, shared);
  return new Scope(
    engine,
    log,
    checkout?.branch ?? where.branch ?? engine.store.sessions.currentBranch(log.id) ?? DEFAULT_BRANCH,
    at ?? null,
  );
}

/** The recorded folder that holds `path`, looking upward. */
export function folderAround(engine: Engine, path: string): FolderRow | undefined {
  for (let dir = realPath(path); ; dir = dirname(dir)) {
    const folder = engine.store.folders.at(dir);
    if (folder || dirname(dir) === dir) return folder;
  }
}

function currentSession(engine: Engine, folder: FolderRow, access: Access, about?: string): Log {
  const shared = engine.store.shares.in(folder.id);
  if (shared) return engine.store.sessions.get(shared.session);
  const running = new Map(
    engine.leases.in(folder.id).map(({ session, author }) => [session, `${session} (${author})`]),
  );
  if (access === "move" && running.size > 1) {
    const message = `Several agents are running in this folder, in sessions ${listed([...running.values()])}.`;
    throw new RespoolError(
      "AMBIGUOUS_SESSION",
      message,
      "Choose one with `--session <id>`; `respool sessions` lists them.",
    );
  }
  const latest = engine.store.sessions.latestIn(folder.id);
  if (!latest) throw noCheckout(engine, folder.dir);
  const log = engine.store.sessions.get(latest);
  return about === undefined ? log : sessionFor(engine, folder, log, about);
}

/** The session with this id, or this unique prefix of one. */
export function sessionNamed(engine: Engine, id: string): Log {
  const { sessions } = engine.store;
  const matches = sessions.find(id) ? [id] : /^[0-9a-f]{4,}$/.test(id) ? sessions.withPrefix(id) : [];
  if (matches.length > 1) {
    throw new RespoolError(
      "AMBIGUOUS_SESSION",
      `"${id}" starts several session ids: ${listed(matches)}.`,
      "Give more of the id.",
    );
  }
  if (matches[0]) return sessions.get(matches[0]);
  throw new RespoolError("UNKNOWN_SESSION", `There is no session "${id}".`, "Run `respool sessions` to see them.");
}

export function noCheckout(engine: Engine, path: string | undefined): RespoolError {
  const moved = path === undefined ? undefined : movedTo(engine, path);
  if (moved) {
    const hint = "Run `respool relocate` to go on with its sessions here.";
    return new RespoolError("FOLDER_MOVED", `${moved.dir} is recorded under its old path, ${moved.folder.dir}.`, hint);
  }
  const message = path === undefined ? "The session `current` needs a `cwd`." : `No checkout holds ${path}.`;
  return new RespoolError(
    "NO_CHECKOUT",
    message,
    "Run `respool init` to start recording a folder, or name a session with `--session`.",
  );
}

export function folderShared(dir: string, session: string): RespoolError {
  const message = `${dir} is shared in session ${session}, and serves no other, so that private work cannot leak.`;
  return new RespoolError("FOLDER_SHARED", message, "Work in that session, or use another folder.");
}
