import { RespoolError } from "@respool/model";
import type { FolderRow, Log, Work } from "@respool/store";
import type { Engine } from "../engine.ts";
import { sessionNamed } from "../locate.ts";
import { type SessionSummary, summarizeSession } from "../read/sessions.ts";
import { inStorageTurn } from "./turn.ts";
import { usesOf } from "./uses.ts";

export interface Removed extends SessionSummary {
  /** The folders that had no other session, and are no longer recorded. */
  forgotten: string[];
  /** Those of them that had guards or protections. */
  unguarded: string[];
  /** What `force` overruled. */
  uses: string[];
}

export interface RemoveOptions {
  /** Also remove a session that is in use. */
  force?: boolean;
  dryRun?: boolean;
  /** For a dry run: the ids of sessions to count as removed already, with commas between. */
  after?: string;
}

/** Removes a session for good. It touches no file outside the home, and leaves the session's objects to `gc`. */
export function removeSession(
  engine: Engine,
  work: Work,
  id: string,
  { force, dryRun, after }: RemoveOptions,
): Promise<Removed> {
  return inStorageTurn(engine, async () => {
    const log = sessionNamed(engine, id);
    const check = (): void => {
      work.throwIfCancelled();
      requireUnused(engine, log, force);
    };
    check();
    return dryRun ? describeRemoval(engine, log, new Set(after?.split(","))) : removeIf(engine, log, check);
  });
}

export function requireUnused(engine: Engine, log: Log, force: boolean | undefined): void {
  const uses = usesOf(engine, log);
  if (force || uses.length === 0) return;
  const hint = "Add --force to remove it anyway. Peers keep their copies, and a worktree's files stay where they are.";
  throw new RespoolError("SESSION_IN_USE", `Session ${log.id} ${uses.join(", and ")}.`, hint);
}

/** What removing a session would do, once those that are `gone` have been removed. */
export function describeRemoval(engine: Engine, log: Log, gone?: ReadonlySet<string>): Removed {
  const abandoned = abandonedBy(engine, log, gone);
  return {
    ...summarizeSession(engine, log),
    forgotten: abandoned.map(({ dir }) => dir),
    unguarded: abandoned.flatMap(({ id, dir }) => (engine.store.gates.hasAny(id) ? [dir] : [])),
    uses: usesOf(engine, log),
  };
}

/** Removes a session in one commit, once nothing works in its folders, unless `check` then throws. Call in the storage turn. */
export async function removeIf(engine: Engine, log: Log, check: () => void): Promise<Removed> {
  const held = foldersOf(engine, log);
  const inFolders = ([next, ...rest]: FolderRow[]): Promise<Removed> =>
    next
      ? engine.folders.use(next.dir, () => inFolders(rest))
      : Promise.resolve().then(() => {
          check();
          return commit(engine, log, held);
        });
  const removed = await engine.turns.run("worktrees", () => inFolders(held));
  await engine.replica.forget(log.id);
  engine.upkeep.shrunk();
  return removed;
}

/** Takes back a session that was prepared and will not be published. */
export async function discard(engine: Engine, id: string): Promise<void> {
  engine.store.transaction(() => engine.store.sessions.remove(id));
  await engine.replica.forget(id);
  engine.upkeep.shrunk();
}

function commit(engine: Engine, log: Log, held: readonly FolderRow[]): Removed {
  const { store, leases } = engine;
  const removed = describeRemoval(engine, log);
  const folders = foldersOf(engine, log);
  const abandoned = abandonedBy(engine, log).filter(({ id }) => held.some((folder) => folder.id === id));
  const recordings = store.recordings.of(log.id);
  const wasShared = store.shares.find(log.id) !== undefined;
  store.transaction(() => {
    store.sessions.remove(log.id);
    store.sizes.forgetPaths();
    for (const { id } of folders) store.folders.dropAbsorbedCaptures(id);
    for (const { id } of abandoned) {
      store.gates.forget(id);
      store.worktrees.remove(id);
    }
  });

  for (const { key } of recordings) engine.tails.forget(key);
  for (const { id, session } of leases.all()) if (session === log.id) leases.end(id);
  for (const folder of wasShared ? folders : []) engine.following.leave(folder);
  for (const { id, dir } of abandoned) {
    engine.following.problems.delete(id);
    engine.folders.forget(dir);
  }
  return { ...removed, forgotten: abandoned.map(({ dir }) => dir) };
}

export function foldersOf({ store: { folders } }: Engine, log: Log): FolderRow[] {
  return folders.checkoutsOf(log.id).flatMap(({ folder }) => folders.find(folder) ?? []);
}

/** The session's folders that nothing else needs: another session, another's worktree, or a move still to be rolled back. */
function abandonedBy(engine: Engine, log: Log, gone?: ReadonlySet<string>): FolderRow[] {
  const { sessions, folders, worktrees } = engine.store;
  const goes = (session: string): boolean => session === log.id || gone?.has(session) === true;
  const origins = new Set(worktrees.all().flatMap(({ session, origin }) => (goes(session) ? [] : [origin])));
  return foldersOf(engine, log).filter(
    ({ id }) =>
      sessions.byActivity(id).every((other) => goes(other.id)) && !origins.has(id) && folders.intent(id) === undefined,
  );
}
