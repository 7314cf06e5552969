import { hashOf } from "@respool/model";
import type { Log, Size, Store, Work } from "@respool/store";
import { PathTotals } from "./large-paths.ts";
import { tally } from "./tally.ts";

export interface MeasuredSize extends Size {
  /** The store has changed since. */
  stale: boolean;
}

/** Changes whenever a session comes, grows or goes. */
export function stampOf({ sessions }: Store): string {
  return hashOf(JSON.stringify(sessions.byActivity())).slice(0, 16);
}

/** A session's size as last measured. It costs the same for any history. */
export function sizeOf({ sizes }: Store, session: string, stamp: string): MeasuredSize | null {
  const size = sizes.of(session);
  return size ? { total: size.total, own: size.own, stale: !size.stamp.endsWith(stamp) } : null;
}

export function isMeasured(store: Store): boolean {
  const stamp = stampOf(store);
  return store.sessions.byActivity().every(({ id }) => sizeOf(store, id, stamp)?.stale === false);
}

/** Measures every session and path, and stores the result. A session that has not grown keeps its total. */
export async function measure(store: Store, work: Work): Promise<void> {
  const stamp = stampOf(store);
  const sessions = store.sessions.byActivity().map(({ id, seq }) => ({
    log: store.sessions.get(id),
    dir: dirOf(store, id),
    at: `${seq} `,
  }));
  const logs = sessions.map(({ log }) => log);
  const byLog = new Map(sessions.map((session) => [session.log, session]));
  const paths = new PathTotals();
  work.begin("Measuring sessions", logs.length);
  const tallies = await tally(store, logs, work, {
    knownTotal(log: Log) {
      const size = store.sizes.of(log.id);
      return size?.stamp.startsWith(byLog.get(log)?.at ?? " ") ? size.total : undefined;
    },
    onPath: (log, path, bytes) => paths.add(byLog.get(log)?.dir ?? null, path, bytes),
  });
  work.throwIfCancelled();
  const rows = sessions.map(({ log, at }, place) => ({
    total: 0,
    own: 0,
    ...tallies[place],
    session: log.id,
    stamp: at + stamp,
  }));
  store.transaction(() => store.sizes.replace(rows, paths.largest()), false);
}

/** The folder whose `.respoolignore` bears on a session: the one that its worktrees stem from. */
function dirOf({ folders, worktrees }: Store, session: string): string | null {
  const folder = folders.checkoutsOf(session)[0]?.folder;
  return (folder && folders.find(worktrees.in(folder)?.origin ?? folder)?.dir) ?? null;
}
