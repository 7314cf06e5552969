import { CLAIMS_BRANCH } from "@respool/model";
import type { Log } from "@respool/store";
import { z } from "zod";
import { OUTSIDE } from "../call.ts";
import type { Engine } from "../engine.ts";
import { DEFAULT_BRANCH, folderAround } from "../locate.ts";
import { type MeasuredSize, sizeOf, stampOf } from "../storage/sizes.ts";
import { countMessages } from "./context.ts";
import { readCursor, writeCursor } from "./cursor.ts";

const DEFAULT_LIMIT = 100;
const RECENT_OPS = 500;

export interface SessionSummary {
  id: string;
  name: string | null;
  started: number;
  active: number;
  messages: number;
  checkouts: { dir: string; branch: string }[];
  authors: string[];
  running: string[];
  shared: boolean;
  size: MeasuredSize | null;
}

/** One page of sessions, most recently active first. With `cwd`, only those of the folder that holds it. */
export function sessions(
  engine: Engine,
  { cwd, limit = DEFAULT_LIMIT, cursor }: { cwd?: string; limit?: number; cursor?: string },
): { sessions: SessionSummary[]; next: string | null } {
  const folder = cwd === undefined ? undefined : (folderAround(engine, cwd)?.id ?? "");
  const below = cursor === undefined ? Number.POSITIVE_INFINITY : readCursor(cursor, z.int());
  const rows = engine.store.sessions.byActivity(folder).filter(({ seq }) => seq < below);
  const stamp = stampOf(engine.store);
  return {
    sessions: rows.slice(0, limit).map(({ id }) => summarizeSession(engine, engine.store.sessions.get(id), stamp)),
    next: rows.length > limit ? writeCursor(rows[limit - 1]?.seq) : null,
  };
}

export function summarizeSession({ store, leases }: Engine, log: Log, stamp: string = stampOf(store)): SessionSummary {
  const [{ folders }, { history, index }] = [store, log];
  const [first, heads = []] = [index.first(), log.branch(DEFAULT_BRANCH)?.heads];
  return {
    id: log.id,
    name: nameOf(log),
    started: (first && history.point(first.id).time) ?? 0,
    active: lastActive(log),
    messages: Math.max(0, ...heads.map((head) => countMessages(history, history.point(head)))),
    checkouts: folders
      .checkoutsOf(log.id)
      .map(({ folder, branch }) => ({ dir: folders.find(folder)?.dir ?? "", branch })),
    authors: index.recentAuthors(RECENT_OPS).filter((author) => author !== OUTSIDE.author),
    running: [...new Set(leases.all().flatMap(({ session, author }) => (session === log.id ? [author] : [])))],
    shared: store.shares.find(log.id) !== undefined,
    size: sizeOf(store, log.id, stamp),
  };
}

/** The time of the last op that has one, and is no claim. A join has none. */
export function lastActive({ history, index }: Log): number {
  for (let op = index.last(); op; [op] = index.before(op.seq, 1)) {
    const { time, branch } = history.point(op.id);
    if (time !== null && branch !== CLAIMS_BRANCH) return time;
  }
  return 0;
}

export function nameOf({ history, index }: Log): string | null {
  const first = index.first();
  const reading = first && history.reading(first.id);
  return (reading?.kind === "session.started" ? reading.body.name : null) ?? null;
}
