import type { Skipped } from "@respool/checkout";
import type { OpId } from "@respool/model";
import type { Report, SecretCount } from "@respool/store";
import type { PeerStatus } from "@respool/sync";
import type { Call } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import { purgeWarnings } from "../purge/erase.ts";
import { observe, skippedIn } from "../record/capture.ts";
import type { Scope } from "../scope.ts";
import { type HeldPath, heldNow } from "../share/held.ts";
import { type ConflictedPath, conflictsWithAuthors } from "./conflicts.ts";
import { countMessages } from "./context.ts";
import { nameOf } from "./sessions.ts";
import { warningsOf } from "./warnings.ts";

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
  held: HeldPath[];
  noisy: { path: string; rule: string }[];
  leases: { author: string; session: string; expires: number }[];
  shared: boolean;
  paused: string | null;
  peers: PeerStatus[];
  reports: Report[];
  secrets: SecretCount[];
  warnings: string[];
}

/** Where a checkout stands. It looks at the disk, and records nothing. */
export function status(scope: Scope, call: Call): Promise<Status> {
  const { engine, log, branch } = scope;
  return scope.exclusive(async (folder) => {
    const share = engine.store.shares.find(log.id);
    const peers = share ? await (await engine.replica.network()).peers(log.id) : [];
    const held = await heldNow(scope);
    const present = await observe(scope, folder, call);
    const { tree, changes } = present;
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
      conflicts: conflictsWithAuthors(scope, tree),
      skipped: skippedIn(scope, folder, present),
      held,
      noisy: folder?.noisy() ?? [],
      leases: leases.map(({ author, session, expires }) => ({ author, session, expires })),
      shared: share !== undefined,
      paused: share?.paused ?? null,
      peers,
      reports: engine.store.shares.reports(log.id),
      secrets: engine.store.secrets.counts(log.id),
      warnings: [...warningsOf(scope), ...purgeWarnings(engine.store), ...engine.upkeep.check().warnings],
    };
  });
}
