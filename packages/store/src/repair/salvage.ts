import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RespoolError } from "@respool/model";
import { Database, type Value } from "../database.ts";
import { syncPath } from "../durable.ts";
import { fenceFileOf, salvagedFileOf } from "../fence.ts";
import { MIGRATIONS, prepareStore, STORE_FORMAT } from "../migrations.ts";
import { Aside, linkOrCopy } from "./aside.ts";
import { attempt } from "./pack-records.ts";
import { restoreClaims } from "./restore-claims.ts";
import { Rows } from "./rows.ts";
import { indexedSessions, listSessions, unlistedSessions } from "./session-rows.ts";
import { Pages } from "./sqlite-pages.ts";
import { allRowsOf, type Row, rootsOf, rowsOf } from "./sqlite-rows.ts";

const SQLITE_MAGIC = "SQLite format 3\0";
const USER_VERSION_AT = 60;
/** With a row of `packs` lost, a loan would have that pack deleted as a leftover. Stats are only a cache. */
const LEFT_BEHIND = new Set(["loans", "stats"]);
/** Their rows are told by their shape and checked by their hashes, so they can be taken from pages that nothing leads to. */
const SELF_CHECKING = new Set(["objects", "document_chunks", "ops"]);
const REPORT = "salvage.json";
const ROWS_AT_ONCE = 5000;

export interface Salvaged {
  /** The folder that holds the damaged file, as it was, and this report. */
  kept: string;
  rows: number;
  /** The tables of which some rows could not be read. */
  incomplete: string[];
}

/** The page at which each table starts. */
type Starts = Map<string, number>;

interface Table {
  name: string;
  root: number;
  hasRowids: boolean;
  /** In the order in which they are stored. */
  columns: { name: string; type: string; pk: number }[];
}

/**
 * Copies every row that can be read from a damaged store into a new file, which then takes its place. The old file is
 * read page by page, so it need not open. Call with the home's lock held, and with the store closed.
 */
export function salvage(path: string): Salvaged {
  const [building, built] = [`${path}.new`, salvagedFileOf(path)];
  const aside = new Aside(path);
  const kept = aside.pathFor(`store-${new Date().toISOString().replace(/\W|Z/g, "")}`);
  // A run that was killed with its copy finished may have taken the old file's log away, so that copy is the better one.
  const isResumed = existsSync(built);
  const result = isResumed ? lastReport(aside) : { kept, ...copyRows(path, building) };
  keepAside(path, kept, result);
  if (!isResumed) {
    writeFileSync(fenceFileOf(path), "", { mode: 0o600 });
    renameSync(building, built);
    syncPath(dirname(path));
  }
  for (const end of ["-wal", "-shm"]) rmSync(path + end, { force: true });
  syncPath(dirname(path));
  renameSync(built, path);
  syncPath(dirname(path));
  rmSync(fenceFileOf(path), { force: true });
  return result;
}

function lastReport({ dir }: Aside): Salvaged {
  const names = readdirSync(dir).filter((name) => name.startsWith("store-"));
  const read = (name: string): Salvaged => JSON.parse(readFileSync(join(dir, name, REPORT), "utf8")) as Salvaged;
  const reports = names.sort().flatMap((name) => attempt(() => read(name)) ?? []);
  return reports.at(-1) ?? { kept: dir, rows: 0, incomplete: [] };
}

function keepAside(path: string, dir: string, report: Salvaged): void {
  mkdirSync(dir, { mode: 0o700 });
  for (const file of [path, `${path}-wal`].filter((name) => existsSync(name)))
    linkOrCopy(file, join(dir, basename(file)));
  writeFileSync(join(dir, REPORT), `${JSON.stringify(report)}\n`, { mode: 0o600 });
  syncPath(join(dir, REPORT));
  for (const folder of [dir, dirname(dir)]) syncPath(folder);
}

function copyRows(from: string, to: string): Omit<Salvaged, "kept"> {
  const pages = new Pages(from);
  try {
    const roots = rootsOf(pages);
    const named = namedRoots(pages, roots);
    const format = formatOf(from, pages, named);
    for (const end of ["", "-wal", "-shm"]) rmSync(to + end, { force: true });
    writeFileSync(to, "", { mode: 0o600 });
    const database = new Database(to);
    try {
      prepareStore(database, MIGRATIONS.slice(0, format));
      const starts = startsOf(format, named);
      const result = withoutTriggers(database, () => fill(database, pages, roots, starts));
      prepareStore(database);
      database.transaction(() => tieUp(database, new Set(result.incomplete)));
      database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
      return result;
    } finally {
      database.close();
    }
  } catch (error) {
    rmSync(to, { force: true });
    throw error;
  } finally {
    pages.close();
    for (const end of ["-wal", "-shm"]) rmSync(to + end, { force: true });
  }
}

/** Where the old file says that each table starts. The pages of that list are told by their rows if nothing leads to them. */
function namedRoots(pages: Pages, roots: Uint32Array): Starts {
  const named: Starts = new Map();
  const take = (rows: Iterable<Row | undefined>): void => {
    for (const row of rows) {
      const [type, name, table, root] = row?.values.length === 5 ? row.values : [];
      if (type === "table" && name === table && typeof root === "number" && !named.has(`${name}`))
        named.set(`${name}`, root);
    }
  };
  const listed = [...rowsOf(pages, roots, 1, true)];
  take(listed);
  if (listed.includes(undefined)) take(allRowsOf(pages));
  return named;
}

/**
 * The same steps put each table at the same page, and so does the rewrite that ends a purge. If the old file mostly
 * agrees with either, that stands in for what it no longer says, or says wrongly.
 */
function startsOf(format: number, named: Starts): Starts {
  const model = new Database(":memory:");
  try {
    const layout = (): Starts => new Map(tablesOf(model).map(({ name, root }) => [name, root]));
    const agreeing = (starts: Starts): number => [...starts].filter(([name, root]) => named.get(name) === root).length;
    prepareStore(model, MIGRATIONS.slice(0, format));
    const made = layout();
    model.exec("VACUUM");
    const rewritten = layout();
    const best = agreeing(rewritten) > agreeing(made) ? rewritten : made;
    return 2 * agreeing(best) >= [...best.keys()].filter((name) => named.has(name)).length ? best : named;
  } finally {
    model.close();
  }
}

/** The header's format, unless the file has tables of a later one. */
function formatOf(path: string, pages: Pages, named: Starts): number {
  const header = pages.read(1);
  const stated =
    header.toString("latin1", 0, SQLITE_MAGIC.length) === SQLITE_MAGIC ? header.readInt32BE(USER_VERSION_AT) : 0;
  if (stated > STORE_FORMAT) {
    const message = `The store, ${path}, has format ${stated}; this Respool reads up to ${STORE_FORMAT}.`;
    throw new RespoolError("UPGRADE_NEEDED", message, "Install a newer Respool. The store was left untouched.");
  }
  const makesNamed = (step: string): boolean =>
    [...step.matchAll(/CREATE TABLE (\w+)/g)].some(([, name = ""]) => named.has(name));
  return Math.max(stated, MIGRATIONS.findLastIndex(makesNamed) + 1) || STORE_FORMAT;
}

/** They would refuse the rows of a session whose own row is lost. */
function withoutTriggers<T>(database: Database, work: () => T): T {
  const triggers = database.all<{ name: string; sql: string }>(
    "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'",
  );
  for (const { name } of triggers) database.exec(`DROP TRIGGER ${name}`);
  const result = work();
  for (const { sql } of triggers) database.exec(sql);
  return result;
}

function fill(database: Database, pages: Pages, roots: Uint32Array, starts: Starts): Omit<Salvaged, "kept"> {
  const result = { rows: 0, incomplete: [] as string[] };
  for (const table of tablesOf(database).filter(({ name }) => !LEFT_BEHIND.has(name))) {
    const root = starts.get(table.name) ?? 0;
    const rows = root > 0 ? rowsOf(pages, roots, root, table.hasRowids) : [undefined].values();
    const { copied, isWhole } = copy(database, table, rows);
    result.rows += copied;
    if (isWhole) continue;
    result.incomplete.push(table.name);
    if (SELF_CHECKING.has(table.name)) result.rows += copy(database, table, allRowsOf(pages)).copied;
  }
  return result;
}

function copy(database: Database, table: Table, rows: Iterator<Row | undefined>): { copied: number; isWhole: boolean } {
  const result = { copied: 0, isWhole: true };
  for (let isDone = false; !isDone; ) {
    database.transaction(() => {
      for (let count = 0; count < ROWS_AT_ONCE && !isDone; count++) {
        const { done, value: row } = rows.next();
        if (done) isDone = true;
        else if (row && insert(database, table, row)) result.copied++;
        else result.isWhole = false;
      }
    }, false);
  }
  return result;
}

function tablesOf(database: Database): Table[] {
  const sql = `SELECT name, rootpage AS root, wr FROM sqlite_schema JOIN pragma_table_list USING (name, type)
    WHERE type = 'table' AND name NOT LIKE 'sqlite%'`;
  return database.all<{ name: string; root: number; wr: number }>(sql).map(({ name, root, wr }) => {
    const order = wr ? "pk = 0, pk, cid" : "cid";
    const columns: Table["columns"] = database.all(
      `SELECT name, type, pk FROM pragma_table_info(?) ORDER BY ${order}`,
      name,
    );
    return { name, root, hasRowids: !wr, columns };
  });
}

/** False if the row does not have the table's shape. One from before a column was added lacks that column. */
function insert(database: Database, { name, columns }: Table, { rowid, values }: Row): boolean {
  const fits = (value: Value, index: number): boolean => {
    const type = columns[index]?.type;
    const held = typeof value === "number" ? "INTEGER REAL" : typeof value === "string" ? "TEXT" : "BLOB";
    return type !== undefined && (value === null || held.includes(type));
  };
  if (values.length === 0 || !values.every(fits)) return false;
  const keys = columns.filter(({ pk }) => pk > 0);
  const alias = rowid !== undefined && keys.length === 1 && keys[0]?.type === "INTEGER" ? keys[0] : undefined;
  const names = columns.slice(0, values.length).map((column) => `"${column.name}"`);
  const given = values.map((value, index) => (columns[index] === alias ? (rowid ?? null) : value));
  const add = (all: string[], row: Value[]): boolean =>
    database.all(`INSERT OR IGNORE INTO ${name} (${all}) VALUES (${all.map(() => "?")}) RETURNING 1`, ...row).length >
    0;
  // Row ids keep the order of rows. One that is altered may be another row's.
  return (rowid !== undefined && !alias && add(["rowid", ...names], [rowid, ...given])) || add(names, given);
}

/** Mends what a daemon needs in order to start. No number that a surviving row names may be given out again. */
function tieUp(database: Database, incomplete: ReadonlySet<string>): void {
  listSessions(database, unlistedSessions(database));
  if (incomplete.has("sessions")) listSessions(database, indexedSessions(database));
  if (incomplete.has("absences") || incomplete.has("claims")) restoreClaims(database, incomplete.has("absences"));
  // Every file is then looked at again, and so is what was made from one that is held back.
  if (incomplete.has("held")) database.run("DELETE FROM listed");
  for (const id of database.column<string>("SELECT id FROM sessions")) new Rows(database, id).mendJson(false);
  database.exec(`
    INSERT OR IGNORE INTO session_keys SELECT max(session), NULL, 0 FROM ops HAVING max(session) BETWEEN 1 AND 1e9;
    INSERT OR IGNORE INTO cells (id, session, previous, length, message)
      SELECT max(chat), session, max(chat), 0, '' FROM ops HAVING max(chat) BETWEEN 1 AND 1e12`);
}
