import type { Skipped } from "@respool/checkout";
import { conflictOf, type Hash, type OpId, type Trees } from "@respool/model";
import type { Call } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import { observe } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { countMessages } from "./context.ts";
import { nameOf } from "./sessions.ts";

export interface ConflictedPath {
  path: string;
  sides: number;
}

export interface Status {
  session: string;
  name: string | null;
  branch: string;
  head: OpId;
  dir: string | null;
  messages: number;
  changed: ChangedPath[];
  conflicts: ConflictedPath[];
  skipped: Skipped[];
  noisy: { path: string; rule: string }[];
  leases: { author: string; session: string; expires: number }[];
  warnings: string[];
}

/** Where a checkout stands. It looks at the disk, and records nothing. */
export function status(scope: Scope, call: Call): Promise<Status> {
  const { engine, log, branch } = scope;
  return scope.exclusive(async (folder) => {
    const { tree, changes } = await observe(scope, folder, call);
    const leases = engine.leases
      .all()
      .filter((lease) => lease.session === log.id || (folder && lease.folder === folder.id));
    return {
      session: log.id,
      name: nameOf(log),
      branch,
      head: scope.head.id,
      dir: folder?.dir ?? null,
      messages: countMessages(log.history, scope.head),
      changed: changedPaths(changes),
      conflicts: conflictedPaths(engine.store.trees, tree),
      skipped: folder?.skipped() ?? [],
      noisy: folder?.noisy() ?? [],
      leases: leases.map(({ author, session, expires }) => ({ author, session, expires })),
      warnings: [],
    };
  });
}

export function conflictedPaths(trees: Trees, tree: Hash): ConflictedPath[] {
  return trees.conflicts(tree).map(([path, entry]) => ({ path, sides: conflictOf(entry)?.sides.length ?? 0 }));
}
