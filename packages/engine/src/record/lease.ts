import { type OpId, RespoolError } from "@respool/model";
import { Work } from "@respool/store";
import { type Call, OUTSIDE } from "../call.ts";
import { type ChangedPath, changedPaths } from "../changed-paths.ts";
import type { Lease } from "../leases.ts";
import { Scope } from "../scope.ts";
import { afterCapture } from "./after-capture.ts";

const DEFAULT_TTL = 600;

export interface Leased {
  lease: string;
  expires: number;
  head: OpId;
}

/** Credits what has changed so far to `outside`, and what changes from now on to the caller. */
export async function takeLease(scope: Scope, call: Call, { ttl }: { ttl?: number }): Promise<Leased> {
  return afterCapture(scope, call, { credit: OUTSIDE }, () => {
    const leased = hold(scope, { author: call.author, session: scope.log.id, folder: scope.at?.id ?? null }, ttl);
    scope.engine.store.database.onRollback(() => scope.engine.leases.end(leased.lease));
    return leased;
  });
}

export function renewLease(scope: Scope, id: string, { ttl }: { ttl?: number }): Leased {
  const lease = requireLease(scope, id);
  return hold(scopeOf(scope, lease), lease, ttl);
}

/** Captures what the tool did, in the holder's name. The lease ends even if that fails. */
export async function releaseLease(
  scope: Scope,
  work: Work,
  id: string,
): Promise<{ head: OpId; changed: ChangedPath[] }> {
  const lease = requireLease(scope, id);
  const held = scopeOf(scope, lease);
  const end = (): void => {
    scope.engine.leases.end(id);
    scope.engine.following.wake(held.log);
  };
  return afterCapture(held, { author: lease.author, work }, {}, ({ changes }) => {
    end();
    return { head: held.head.id, changed: changedPaths(changes) };
  }).finally(end);
}

function hold(scope: Scope, holder: Omit<Lease, "id" | "expires">, ttl = DEFAULT_TTL): Leased {
  // Nobody waits on an expiry. If its capture fails, the next one finds the same changes, or the same fault.
  const expire = (lease: Lease): unknown => releaseLease(scope, new Work(), lease.id).catch(() => {});
  const { id, expires } = scope.engine.leases.hold(holder, ttl, expire);
  return { lease: id, expires, head: scope.head.id };
}

function requireLease({ engine, log }: Scope, id: string): Lease {
  const lease = engine.leases.find(id);
  if (lease?.session === log.id) return lease;
  throw new RespoolError(
    "UNKNOWN_LEASE",
    "That lease has ended, or never was.",
    "Take a new one. The next capture still records the changes.",
  );
}

/** A lease remembers its checkout, so the calls that follow need not name it. */
function scopeOf(scope: Scope, { folder, session }: Lease): Scope {
  const { folders } = scope.engine.store;
  const [at, checkout] = folder === null ? [] : [folders.find(folder), folders.checkout(session, folder)];
  return at && checkout ? new Scope(scope.engine, scope.log, checkout.branch, at) : scope;
}
