import { RespoolError } from "@respool/model";
import type { Database } from "./database.ts";
import { FORMAT_1 } from "./schema.ts";

/** What keeps secrets out of the log and away from peers. */
const FORMAT_2 = `
ALTER TABLE ops ADD COLUMN sum INTEGER;
ALTER TABLE cells ADD COLUMN sum INTEGER;
CREATE TABLE absences (hash BLOB PRIMARY KEY, why TEXT NOT NULL, path TEXT) WITHOUT ROWID;
CREATE TABLE erasing (hash BLOB PRIMARY KEY, isWhole INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE purged_paths (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE claims (session INTEGER NOT NULL, hash BLOB NOT NULL, said INTEGER NOT NULL, PRIMARY KEY (session, hash)) WITHOUT ROWID;
CREATE TABLE held (
  session INTEGER NOT NULL, hash BLOB NOT NULL, path TEXT NOT NULL, reason TEXT NOT NULL, lasts INTEGER NOT NULL,
  PRIMARY KEY (session, hash, path)
) WITHOUT ROWID;
CREATE TABLE allowed_paths (session INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (session, path)) WITHOUT ROWID;
CREATE TABLE set_aside (session INTEGER PRIMARY KEY);
CREATE TABLE secret_key (key BLOB NOT NULL);
CREATE TABLE secrets (
  session TEXT NOT NULL, placeholder TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL, isSought INTEGER NOT NULL,
  UNIQUE (session, placeholder)
);
CREATE INDEX sought_secrets ON secrets (session) WHERE isSought;
CREATE TABLE redactions (session TEXT NOT NULL, op TEXT NOT NULL, places TEXT NOT NULL, UNIQUE (session, op));
CREATE TABLE roots (folder TEXT NOT NULL, identity TEXT NOT NULL, UNIQUE (identity, folder));
`;

/** The SQL that takes a store from each format to the next, starting at an empty file. A released step never changes. */
export const MIGRATIONS: readonly string[] = [FORMAT_1, FORMAT_2];

export const STORE_FORMAT = MIGRATIONS.length;

/** Brings a store to the last format, in one commit. One of a later format is refused before anything is written to it. */
export function prepareStore(database: Database, migrations = MIGRATIONS): void {
  database.exec("PRAGMA busy_timeout = 2000");
  const [format = 0] = database.column<number>("PRAGMA user_version");
  if (format > migrations.length) {
    const message = `The store, ${database.path}, has format ${format}; this Respool reads up to ${migrations.length}.`;
    throw new RespoolError("UPGRADE_NEEDED", message, "Install a newer Respool. The store was left untouched.");
  }
  // A commit writes some twenty pages for a few rows, so small pages make it shorter.
  database.exec(`
    PRAGMA page_size = 2048; PRAGMA wal_autocheckpoint = 8000;
    PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA cache_size = -16000`);
  if (format === migrations.length) return;
  database.transaction(() => {
    for (const step of migrations.slice(format)) database.exec(step);
    database.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}
