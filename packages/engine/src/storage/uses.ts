import { listed } from "@respool/model";
import type { Log } from "@respool/store";
import type { Engine } from "../engine.ts";
import { isAbandoned } from "../recording/recordings.ts";

/** Who would notice at once if the session went. Each is worded to follow "it". */
export function usesOf(engine: Engine, { id }: Log): string[] {
  const { store, leases } = engine;
  const inTurn = store.recordings.unfinished(id).filter((row) => row.state === "running" && !isAbandoned(engine, row));
  const authors = [...leases.all().filter(({ session }) => session === id), ...inTurn].map(({ author }) => author);
  // One whose folder is gone counts too: the log then has the only copy of its work.
  const worktrees = store.worktrees
    .all()
    .filter(({ session }) => session === id)
    .map(({ name }) => name);
  return [
    ...(authors.length > 0 ? [`is recording ${listed([...new Set(authors)])}`] : []),
    ...(store.shares.find(id) ? ["is shared"] : []),
    ...(worktrees.length > 0 ? [`has worktrees, whose work may be unmerged (${listed(worktrees)})`] : []),
  ];
}
