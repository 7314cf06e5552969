/** What cannot be derived: the log, its objects, and what only this home knows about its folders. */
const PRIMARY = `
CREATE TABLE objects (hash BLOB NOT NULL UNIQUE, encoding INTEGER NOT NULL, size INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE packs (name TEXT NOT NULL, bytes INTEGER NOT NULL, dense INTEGER NOT NULL);
CREATE TABLE loans (prefix TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE sessions (id TEXT PRIMARY KEY, key INTEGER NOT NULL UNIQUE, branch TEXT) WITHOUT ROWID;
CREATE TABLE session_keys (key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, arrived INTEGER NOT NULL);
CREATE TABLE journal (seq INTEGER PRIMARY KEY, session TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE documents (id TEXT NOT NULL UNIQUE, session TEXT NOT NULL, heads TEXT NOT NULL, unread INTEGER NOT NULL DEFAULT 0);
CREATE INDEX unread_documents ON documents (session) WHERE unread;
CREATE INDEX documents_of_session ON documents (session);
CREATE TABLE document_chunks (key TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE folders (id TEXT PRIMARY KEY, dir TEXT NOT NULL UNIQUE, tree TEXT NOT NULL, captured INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE checkouts (
  session TEXT NOT NULL, folder TEXT NOT NULL, branch TEXT NOT NULL, head TEXT NOT NULL,
  absorbed INTEGER NOT NULL, seen TEXT NOT NULL, git TEXT NOT NULL, live INTEGER NOT NULL, PRIMARY KEY (session, folder)
) WITHOUT ROWID;
CREATE TABLE captures (
  folder TEXT NOT NULL, seq INTEGER NOT NULL, tree TEXT NOT NULL, author TEXT NOT NULL, session TEXT, PRIMARY KEY (folder, seq)
) WITHOUT ROWID;
CREATE TABLE left_alone (folder TEXT NOT NULL, path TEXT NOT NULL, held INTEGER NOT NULL, PRIMARY KEY (folder, path)) WITHOUT ROWID;
CREATE TABLE worktrees (
  folder TEXT PRIMARY KEY, session TEXT NOT NULL, name TEXT NOT NULL, origin TEXT, settings TEXT NOT NULL,
  unflushedSince INTEGER
) WITHOUT ROWID;
CREATE TABLE staged_worktrees (dir TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE intents (folder TEXT PRIMARY KEY, intent TEXT NOT NULL);
CREATE TABLE drafts (session TEXT NOT NULL, id TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (session, id));
CREATE TABLE shares (session TEXT PRIMARY KEY, author TEXT NOT NULL, paused TEXT) WITHOUT ROWID;
CREATE TABLE invites (
  id TEXT PRIMARY KEY, session TEXT NOT NULL, tokenHash TEXT NOT NULL UNIQUE, readOnly INTEGER NOT NULL, created INTEGER NOT NULL
);
CREATE TABLE peers (
  session TEXT NOT NULL, id TEXT NOT NULL, name TEXT NOT NULL, url TEXT, invite TEXT, readOnly INTEGER NOT NULL,
  holds TEXT NOT NULL, seen INTEGER, UNIQUE (session, id)
);
CREATE TABLE holdings (session INTEGER NOT NULL, hash BLOB NOT NULL, PRIMARY KEY (session, hash)) WITHOUT ROWID;
CREATE TABLE reports (session TEXT NOT NULL, peer TEXT NOT NULL, message TEXT NOT NULL, time INTEGER NOT NULL, UNIQUE (session, peer, message));
CREATE TABLE recordings (
  key INTEGER PRIMARY KEY, folder TEXT NOT NULL, agent TEXT NOT NULL, id TEXT NOT NULL, subagent TEXT NOT NULL,
  session TEXT NOT NULL, author TEXT NOT NULL, transcript TEXT, last TEXT, told TEXT NOT NULL,
  state TEXT NOT NULL, lateUntil INTEGER, active INTEGER NOT NULL, briefDue INTEGER NOT NULL,
  UNIQUE (agent, id, subagent, folder)
);
CREATE INDEX unfinished_recordings ON recordings (session) WHERE state != 'finished';
CREATE TABLE ties (recording INTEGER NOT NULL, name TEXT NOT NULL, op TEXT NOT NULL, PRIMARY KEY (recording, name)) WITHOUT ROWID;
CREATE INDEX ties_by_op ON ties (recording, op);
CREATE TABLE marks (seq INTEGER PRIMARY KEY AUTOINCREMENT, recording INTEGER NOT NULL, mark TEXT NOT NULL);
CREATE TABLE protections (holder TEXT NOT NULL, branch TEXT NOT NULL, PRIMARY KEY (holder, branch)) WITHOUT ROWID;
CREATE TABLE approvals (
  session TEXT NOT NULL, branch TEXT NOT NULL, head TEXT NOT NULL, author TEXT NOT NULL, PRIMARY KEY (session, branch, head, author)
) WITHOUT ROWID;
CREATE TABLE discarded_worktrees (op TEXT PRIMARY KEY, name TEXT NOT NULL, dir TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE guards (project TEXT NOT NULL, name TEXT NOT NULL, guard TEXT NOT NULL, PRIMARY KEY (project, name)) WITHOUT ROWID;
CREATE TABLE guard_results (guard TEXT NOT NULL, tree TEXT NOT NULL, result TEXT NOT NULL, UNIQUE (guard, tree));
CREATE TABLE guard_notes (failure TEXT PRIMARY KEY, op TEXT NOT NULL UNIQUE) WITHOUT ROWID;
CREATE TABLE replies (key TEXT PRIMARY KEY, request TEXT NOT NULL, reply TEXT NOT NULL, time INTEGER NOT NULL);
`;

/** What the fold derives from the ops. `session` is the session's integer key. In `ops`, hashes are bytes, at half the size. */
const DERIVED = `
CREATE TABLE ops (
  seq INTEGER PRIMARY KEY, session INTEGER NOT NULL, id BLOB NOT NULL,
  kind TEXT NOT NULL, branch TEXT NOT NULL, author TEXT, time REAL, label TEXT, generation INTEGER NOT NULL,
  parents BLOB NOT NULL, tree BLOB NOT NULL, chat INTEGER, lastPosition, problem TEXT, position TEXT, text TEXT NOT NULL
);
CREATE UNIQUE INDEX ops_by_id ON ops (session, id);
CREATE INDEX ops_in_order ON ops (session, seq);
CREATE INDEX ops_by_label ON ops (session, label, generation) WHERE label IS NOT NULL;
CREATE INDEX ops_by_kind ON ops (session, kind, seq) WHERE kind NOT IN ('message.appended', 'file.patched', 'snapshot.taken');
CREATE TABLE positions (session INTEGER NOT NULL, id TEXT NOT NULL, position TEXT NOT NULL, UNIQUE (session, id));
CREATE TABLE cells (
  id INTEGER PRIMARY KEY, session INTEGER NOT NULL, previous INTEGER, length INTEGER NOT NULL,
  message TEXT NOT NULL, position TEXT, by TEXT
);
CREATE TABLE branches (
  session INTEGER NOT NULL, name TEXT NOT NULL, heads TEXT NOT NULL, version INTEGER NOT NULL, PRIMARY KEY (session, name)
) WITHOUT ROWID;
CREATE TABLE waiting (session INTEGER NOT NULL, id TEXT NOT NULL, text TEXT NOT NULL, needs TEXT NOT NULL, isObject INTEGER NOT NULL, UNIQUE (session, id));
CREATE INDEX waiting_by_need ON waiting (session, needs);
CREATE INDEX waiting_for_objects ON waiting (session) WHERE isObject;
CREATE TABLE listed (session INTEGER PRIMARY KEY, seq INTEGER NOT NULL);
CREATE TABLE sizes (session TEXT PRIMARY KEY, total INTEGER NOT NULL, own INTEGER NOT NULL, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE large_paths (dir TEXT, path TEXT NOT NULL, bytes INTEGER NOT NULL, rule TEXT NOT NULL);
CREATE TABLE stats (folder TEXT NOT NULL, path TEXT NOT NULL, data TEXT NOT NULL, UNIQUE (folder, path));
`;

/** Work that was under way when its session was removed must leave no row behind. */
const NO_ORPHANS = ["documents", "worktrees", "shares", "invites", "peers", "reports"]
  .map(
    (table) => `CREATE TRIGGER ${table}_need_session BEFORE INSERT ON ${table}
      WHEN NOT EXISTS (SELECT 1 FROM session_keys WHERE id = new.session)
      BEGIN SELECT RAISE(ABORT, 'the session was removed'); END;`,
  )
  .join("");

/** A new store's first step. It is frozen: a change is a later step in `migrations.ts`. */
export const FORMAT_1 = `${PRIMARY}${DERIVED}${NO_ORPHANS}`;

/** The tables that hold a session's derived rows. */
export const DERIVED_TABLES = ["ops", "positions", "cells", "branches", "waiting", "listed", "claims"] as const;
