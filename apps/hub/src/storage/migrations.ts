import { randomBytes } from "node:crypto";
import { RespoolError } from "@respool/model";
import { rows, type Steps } from "./sql.ts";

/** `version` counts a session's writes. Each takes the session's row first, so they commit in that order. */
const FORMAT_1 = `
CREATE TABLE hub_sessions (
  id TEXT PRIMARY KEY, root TEXT NOT NULL, created BIGINT NOT NULL, active BIGINT NOT NULL, version BIGINT NOT NULL,
  stocked BIGINT NOT NULL, losses BIGINT NOT NULL, size BIGINT NOT NULL, quota BIGINT
);
CREATE TABLE hub_invites (
  id TEXT PRIMARY KEY, session TEXT NOT NULL, token_hash TEXT NOT NULL UNIQUE, read_only INTEGER NOT NULL, label TEXT,
  created BIGINT NOT NULL, expires BIGINT
);
CREATE INDEX hub_invites_by_session ON hub_invites (session);
CREATE TABLE hub_documents (
  session TEXT NOT NULL, id TEXT NOT NULL, heads TEXT, version BIGINT NOT NULL, PRIMARY KEY (session, id)
);
CREATE TABLE hub_pieces (
  session TEXT NOT NULL, document TEXT NOT NULL, version BIGINT NOT NULL, whole INTEGER NOT NULL, data BYTEA NOT NULL,
  PRIMARY KEY (session, document, version)
);
CREATE TABLE hub_objects (
  session TEXT NOT NULL, hash TEXT NOT NULL, encoding INTEGER NOT NULL, size BIGINT NOT NULL, pack TEXT NOT NULL,
  start INTEGER NOT NULL, length INTEGER NOT NULL, PRIMARY KEY (session, hash)
);
CREATE TABLE hub_wanted (
  session TEXT NOT NULL, hash TEXT NOT NULL, role TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (session, hash, role)
);
CREATE TABLE hub_packs (session TEXT NOT NULL, id TEXT NOT NULL, data BYTEA NOT NULL, PRIMARY KEY (session, id))`;

/** The statements that take a hub's database from each format to the next. A released step never changes. */
export const MIGRATIONS: readonly string[] = [FORMAT_1];

export interface Meta {
  /** The same for every hub on this database. */
  id: string;
  format: number;
  /** Where its packs are, once that is settled. */
  packs: string | null;
}

export const READ_META = "SELECT id, format, packs FROM hub_meta";

/** Brings a database to the last format. Run it as an exclusive write, so that hubs which start together take turns. */
export function* migrate(migrations: readonly string[] = MIGRATIONS): Steps<Meta> {
  yield ["CREATE TABLE IF NOT EXISTS hub_meta (id TEXT NOT NULL, format INTEGER NOT NULL, packs TEXT)"];
  const [found] = yield* rows<Meta>(READ_META);
  const meta = found ?? { id: randomBytes(8).toString("hex"), format: 0, packs: null };
  requireKnownFormat(meta, migrations.length);
  if (!found) yield ["INSERT INTO hub_meta VALUES ($1, 0, NULL)", meta.id];
  for (const step of migrations.slice(meta.format)) for (const statement of step.split(";")) yield [statement];
  if (meta.format < migrations.length) yield ["UPDATE hub_meta SET format = $1", migrations.length];
  return { ...meta, format: migrations.length };
}

export function requireKnownFormat({ format }: Meta, known: number = MIGRATIONS.length): void {
  if (format <= known) return;
  const message = `The hub's database has format ${format}; this Respool reads up to ${known}.`;
  throw new RespoolError("UPGRADE_NEEDED", message, "Install a newer Respool. The database was left untouched.");
}
