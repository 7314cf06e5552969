import type { Log } from "@respool/store";
import { z } from "zod";
import type { Engine } from "../engine.ts";
import { DEFAULT_BRANCH, folderAround } from "../locate.ts";
import { countMessages } from "./context.ts";
import { readCursor, writeCursor } from "./cursor.ts";

const DEFAULT_LIMIT = 100;

export interface SessionSummary {
  id: string;
  name: string | null;
  started: number;
  active: number;
  messages: number;
  checkouts: { dir: string; branch: string }[];
  running: string[];
}

/** One page of sessions, most recently active first. With `cwd`, only those of the folder that holds it. */
export function sessions(
  engine: Engine,
  { cwd, limit = DEFAULT_LIMIT, cursor }: { cwd?: string; limit?: number; cursor?: string },
): { sessions: SessionSummary[]; next: string | null } {
  const folder = cwd === undefined ? undefined : (folderAround(engine, cwd)?.id ?? "");
  const below = cursor === undefined ? Number.POSITIVE_INFINITY : readCursor(cursor, z.int());
  const rows = engine.store.sessions.byActivity(folder).filter(({ seq }) => seq < below);
  return {
    sessions: rows.slice(0, limit).map(({ id }) => summarizeSession(engine, engine.store.sessions.get(id))),
    next: rows.length > limit ? writeCursor(rows[limit - 1]?.seq) : null,
  };
}

function summarizeSession({ store: { folders }, leases }: Engine, log: Log): SessionSummary {
  const { history, index } = log;
  const times = index.before(Number.MAX_SAFE_INTEGER, 8).map(({ id }) => history.point(id).time);
  const [first, heads = []] = [index.first(), log.branch(DEFAULT_BRANCH)?.heads];
  return {
    id: log.id,
    name: nameOf(log),
    started: (first && history.point(first.id).time) ?? 0,
    active: times.find((time) => time !== null) ?? 0,
    messages: Math.max(0, ...heads.map((head) => countMessages(history, history.point(head)))),
    checkouts: folders
      .checkoutsOf(log.id)
      .map(({ folder, branch }) => ({ dir: folders.find(folder)?.dir ?? "", branch })),
    running: [...new Set(leases.all().flatMap(({ session, author }) => (session === log.id ? [author] : [])))],
  };
}

export function nameOf({ history, index }: Log): string | null {
  const first = index.first();
  const reading = first && history.reading(first.id);
  return (reading?.kind === "session.started" ? reading.body.name : null) ?? null;
}
