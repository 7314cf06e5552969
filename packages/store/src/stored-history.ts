import {
  type Cell,
  type Folded,
  type History,
  NO_EFFECT,
  type Op,
  type OpId,
  type Point,
  type Position,
  type PositionId,
  parseOp,
  present,
  type Reading,
  readOp,
  type Trees,
} from "@respool/model";
import { LRUCache } from "lru-cache";
import type { Database } from "./database.ts";
import { damagedRow, storedJson, sumOfCell, sumOfPoint } from "./row-sums.ts";

/** Recently used rows of all sessions, so that memory follows the work in hand and not the length of history. */
export class HistoryCache {
  readonly points = new RowCache<Point>(20_000);
  readonly positions = new RowCache<Position>(20_000);
  readonly cells = new LRUCache<number, Cell>({ max: 20_000 });
  readonly readings = new RowCache<Reading>(8 * 1024 * 1024);

  clear(): void {
    for (const cache of [this.points, this.positions, this.cells, this.readings]) cache.clear();
  }
}

/** Keyed by id alone, since a joined key would be hashed anew at each look-up. A row serves only its own session. */
class RowCache<Row> {
  readonly #rows: LRUCache<string, { session: number; row: Row }>;

  constructor(maxSize: number) {
    this.#rows = new LRUCache({ maxSize });
  }

  get(session: number, id: string): Row | undefined {
    const cached = this.#rows.get(id);
    return cached?.session === session ? cached.row : undefined;
  }

  set(session: number, id: string, row: Row, size = 1): void {
    this.#rows.set(id, { session, row }, { size });
  }

  clear(): void {
    this.#rows.clear();
  }
}

/** Rows from before format 2 have none. */
type Summed = { sum: number | null };

type CellRow = Omit<Cell, "position" | "by"> & Summed & { position: string | null; by: string | null };

type PointRow = Omit<Point, "parents"> & Summed & { parents: string };

/** A position that is an op's id is kept as bytes, and as null if that op is this one. */
const ADD_OP = `INSERT INTO ops VALUES (
  NULL, ?, unhex(?), ?, ?, ?, ?, ?, ?, unhex(?), unhex(?), ?, coalesce(unhex(?12), ?12), ?, ?, ?, ?)`;
const FIND_POINT = `SELECT lower(hex(id)) AS id, kind, branch, author, time, generation, lower(hex(parents)) AS parents,
  lower(hex(tree)) AS tree, chat, problem, sum,
  iif(typeof(lastPosition) = 'text', lastPosition, lower(hex(coalesce(lastPosition, id)))) AS lastPosition
  FROM ops WHERE session = ? AND id = unhex(?)`;
const ADD_DRAFT = ADD_OP.replace("NULL", "(SELECT min(min(seq), 0) - 1 FROM ops)");

/** Whether a position has the id of its op, as all do but those of an op that adds several entries. */
function isOwn(id: PositionId): boolean {
  return !id.includes(":");
}

function positionText({ anchor, jump, depth, branch, author, time }: Position): string {
  return JSON.stringify({ anchor, jump, depth, branch, author, time });
}

/** One session's points in SQLite. Writes belong in a transaction. */
export class StoredHistory implements History {
  readonly trees: Trees;
  readonly #database: Database;
  readonly #cache: HistoryCache;
  readonly #key: number;
  /** The position that the op being folded gave its own id. It is stored in that op's row, which saves a row and an index. */
  #ownPosition: Position | undefined;

  constructor(database: Database, trees: Trees, cache: HistoryCache, key: number) {
    this.trees = trees;
    this.#database = database;
    this.#cache = cache;
    this.#key = key;
  }

  /** Drafts are numbered below zero, which keeps them out of every listing. */
  add(op: Op, { point, reading }: Folded, isDraft = false): void {
    const { id, kind, branch, author, generation, parents, time, tree, chat, lastPosition, problem } = point;
    const label = reading.kind === "snapshot.taken" ? (reading.body.label ?? null) : null;
    const position = this.#ownPosition?.id === id ? positionText(this.#ownPosition) : null;
    this.#database.run(
      isDraft ? ADD_DRAFT : ADD_OP,
      ...[this.#key, id, kind, branch, author, time, label, generation, parents.join(""), tree, chat],
      ...[lastPosition === id ? null : lastPosition, problem && JSON.stringify(problem), position, op.text],
      sumOfPoint(point),
    );
    this.#cache.points.set(this.#key, id, point);
  }

  /** Moves a draft to the end of the listings. False if it is no draft. */
  promote(id: OpId): boolean {
    const sql =
      "UPDATE ops SET seq = (SELECT max(seq) + 1 FROM ops) WHERE session = ? AND id = unhex(?) AND seq < 0 RETURNING seq";
    return this.#database.all(sql, this.#key, id).length > 0;
  }

  findPoint(id: OpId): Point | undefined {
    let point = this.#cache.points.get(this.#key, id);
    if (point) return point;
    const row = this.#database.get<PointRow>(FIND_POINT, this.#key, id);
    if (row?.id !== id) return undefined;
    const { kind, branch, author, time, generation, tree, chat, lastPosition, sum } = row;
    const parents = row.parents.match(/.{64}/g) ?? [];
    const problem = row.problem && storedJson<string>(row.problem, `op ${id}`);
    point = { id, kind, parents, branch, author, time, generation, tree, chat, lastPosition, problem };
    if (sum === null ? kind === null : sum !== sumOfPoint(point)) throw damagedRow(`op ${id}`);
    this.#cache.points.set(this.#key, id, point);
    return point;
  }

  point(id: OpId): Point {
    return present(this.findPoint(id), `op ${id}`);
  }

  op(id: OpId): Op {
    const row = this.#database.get<{ text: string }>(
      "SELECT text FROM ops WHERE session = ? AND id = unhex(?)",
      this.#key,
      id,
    );
    const op = parseOp(`${present(row, `op ${id}`).text}`);
    if ("id" in op && op.id === id) return op;
    throw damagedRow(`op ${id}`);
  }

  reading(id: OpId): Reading {
    const cached = this.#cache.readings.get(this.#key, id);
    if (cached) return cached;
    if (this.point(id).problem !== null) return NO_EFFECT;
    const read = readOp(this.trees.objects, this.op(id));
    const reading = present("invalid" in read ? undefined : read, `the body of op ${id}`);
    this.#cache.readings.set(this.#key, id, reading, 256 + JSON.stringify(reading.body).length);
    return reading;
  }

  findPosition(id: PositionId): Position | undefined {
    let position = this.#cache.positions.get(this.#key, id);
    if (position) return position;
    const sql = isOwn(id)
      ? "SELECT position FROM ops WHERE session = ? AND id = unhex(?)"
      : "SELECT position FROM positions WHERE session = ? AND id = ?";
    const [json] = this.#database.column<string | null>(sql, this.#key, id);
    if (!json) return undefined;
    position = { id, ...storedJson<Omit<Position, "id">>(json, `position ${id}`) };
    this.#cache.positions.set(this.#key, id, position);
    return position;
  }

  position(id: PositionId): Position {
    return present(this.findPosition(id), `position ${id}`);
  }

  addPosition(position: Position): void {
    const { id } = position;
    if (isOwn(id)) this.#ownPosition = position;
    else this.#database.run("INSERT OR REPLACE INTO positions VALUES (?, ?, ?)", this.#key, id, positionText(position));
    this.#cache.positions.set(this.#key, id, position);
  }

  cell(id: number): Cell {
    let cell = this.#cache.cells.get(id);
    if (cell) return cell;
    const sql = "SELECT previous, length, message, position, by, sum FROM cells WHERE id = ?";
    const row = present(this.#database.get<CellRow>(sql, id), "part of a conversation");
    const { previous, length, message, sum } = row;
    cell = { previous, length, message, position: row.position ?? message, by: row.by ?? message };
    const isSound = sum === null ? message !== null && (previous ?? 0) < id : sum === sumOfCell(cell);
    if (!isSound) throw damagedRow("a conversation");
    this.#cache.cells.set(id, cell);
    return cell;
  }

  addCell(cell: Cell): number {
    const { previous, length, message, position, by } = cell;
    const id = this.#database.run(
      "INSERT INTO cells (session, previous, length, message, position, by, sum) VALUES (?, ?, ?, ?, ?, ?, ?)",
      ...[this.#key, previous, length, message, position === message ? null : position, by === message ? null : by],
      sumOfCell(cell),
    );
    this.#cache.cells.set(id, cell);
    return id;
  }
}
