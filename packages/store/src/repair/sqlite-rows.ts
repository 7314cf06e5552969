import type { Value } from "../database.ts";
import { FILE_HEADER, FREE_PAGE, INNER_PAGE, PAGE_SIZE, type Pages } from "./sqlite-pages.ts";

/** A page's first byte. A table with no row ids is stored as an index is. */
const [INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF] = [2, 5, 10, 13];
const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8];
const MAX_DEPTH = 20;

export interface Row {
  rowid: number | undefined;
  /** As they are stored, which for a table with no row ids is with its key first. */
  values: Value[];
}

/** For each page, the root that SQLite's pointer map puts it under. A branch that is destroyed hides no page from this. */
export function rootsOf(pages: Pages): Uint32Array {
  const roots = new Uint32Array(pages.count + 1);
  for (let page = 3; page <= pages.count; page++) {
    let top = page;
    for (let depth = 0; depth < MAX_DEPTH; depth++) {
      const { type, parent } = pages.entryOf(top);
      if (type !== INNER_PAGE || parent > pages.count) break;
      top = parent;
    }
    if (top !== page) roots[page] = top;
  }
  return roots;
}

/** Every row that can be read of the table at `root`, and `undefined` for each row or page that cannot. */
export function* rowsOf(
  pages: Pages,
  roots: Uint32Array,
  root: number,
  hasRowids: boolean,
): Generator<Row | undefined> {
  const [branch, leaf] = hasRowids ? [TABLE_BRANCH, TABLE_LEAF] : [INDEX_BRANCH, INDEX_LEAF];
  const isVisited = new Uint8Array(roots.length);
  function* visit(number: number): Generator<Row | undefined> {
    if (isVisited[number]) return;
    isVisited[number] = 1;
    const [page, start, entry] = [pages.read(number), number === 1 ? FILE_HEADER : 0, pages.entryOf(number)];
    const type = page.readUInt8(start);
    // A free page still holds rows that were deleted.
    if ((type !== branch && type !== leaf) || (entry.type === FREE_PAGE && entry.parent === 0)) return yield undefined;
    const pointers = start + (type === branch ? 12 : 8);
    const count = countCells(page, start, pointers);
    if (count === undefined) yield undefined;
    const end = Math.min(pointers + 2 * (count ?? page.readUInt16BE(start + 3)), PAGE_SIZE);
    for (let pointer = pointers; pointer < end; pointer += 2) {
      const cell = page.readUInt16BE(pointer);
      if (cell < pointers || cell + 4 > PAGE_SIZE) yield undefined;
      else {
        if (type === branch) yield* visit(page.readUInt32BE(cell));
        if (type !== TABLE_BRANCH) yield rowAt(pages, page.subarray(type === branch ? cell + 4 : cell), hasRowids);
      }
    }
    if (type === branch) yield* visit(page.readUInt32BE(start + 8));
  }
  yield* visit(root);
  for (let page = roots.indexOf(root); page >= 0; page = roots.indexOf(root, page + 1)) yield* visit(page);
}

/** The rows of every page that ends some table's tree, whichever table that is, and is not known to be free. */
export function* allRowsOf(pages: Pages): Generator<Row | undefined> {
  const none = new Uint32Array();
  for (let page = 2; page <= pages.count; page++)
    if (pages.read(page)[0] === TABLE_LEAF) yield* rowsOf(pages, none, page, true);
}

/**
 * How many cells it takes to account for every byte of a page's content, which a damaged header may understate.
 * `undefined` if no number does, so that rows may be missing.
 */
function countCells(page: Buffer, start: number, pointers: number): number | undefined {
  try {
    const [type, stated] = [page.readUInt8(start), page.readUInt16BE(start + 3)];
    let left = PAGE_SIZE - page.readUInt16BE(start + 5) - page.readUInt8(start + 7);
    for (let free = page.readUInt16BE(start + 1), last = 0; free > last; [last, free] = [free, page.readUInt16BE(free)])
      left -= page.readUInt16BE(free + 2);
    const cells = new Set<number>();
    while (cells.size < stated || left > 0) {
      const cell = page.readUInt16BE(pointers + 2 * cells.size);
      if (cell < pointers || cells.has(cell)) return undefined;
      cells.add(cell);
      left -= sizeOf(page.subarray(cell), type);
    }
    return left === 0 ? cells.size : undefined;
  } catch {
    return undefined;
  }
}

function sizeOf(cell: Buffer, type: number): number {
  const cursor = { at: type === TABLE_BRANCH || type === INDEX_BRANCH ? 4 : 0 };
  const length = varint(cell, cursor);
  if (type === TABLE_BRANCH) return cursor.at;
  if (type === TABLE_LEAF) varint(cell, cursor);
  const local = localPartOf(length, type === TABLE_LEAF);
  return Math.max(4, cursor.at + local + (local < length ? 4 : 0));
}

function rowAt(pages: Pages, cell: Buffer, hasRowid: boolean): Row | undefined {
  try {
    const cursor = { at: 0 };
    const length = varint(cell, cursor);
    const rowid = hasRowid ? varint(cell, cursor) : undefined;
    if (length > pages.count * PAGE_SIZE) return undefined;
    return { rowid, values: valuesOf(payloadOf(pages, cell.subarray(cursor.at), length, hasRowid)) };
  } catch {
    return undefined;
  }
}

/** How much of a record lies in its cell. The sums are those of SQLite's file format. */
function localPartOf(length: number, isInTable: boolean): number {
  const most = isInTable ? PAGE_SIZE - 35 : Math.floor(((PAGE_SIZE - 12) * 64) / 255) - 23;
  if (length <= most) return length;
  const least = Math.floor(((PAGE_SIZE - 12) * 32) / 255) - 23;
  const fitted = least + ((length - least) % (PAGE_SIZE - 4));
  return fitted <= most ? fitted : least;
}

/** What does not fit in its cell goes on in a chain of pages. */
function payloadOf(pages: Pages, cell: Buffer, length: number, isInTable: boolean): Buffer {
  const local = localPartOf(length, isInTable);
  if (local === length) return cell.subarray(0, length);
  const pieces = [cell.subarray(0, local)];
  for (let left = length - local, next = cell.readUInt32BE(local); left > 0; left -= PAGE_SIZE - 4) {
    if (next === 0 || next > pages.count) throw new RangeError("the chain is broken");
    const page = pages.read(next);
    pieces.push(page.subarray(4, 4 + left));
    next = page.readUInt32BE();
  }
  return Buffer.concat(pieces);
}

function valuesOf(record: Buffer): Value[] {
  const cursor = { at: 0 };
  const headerEnd = varint(record, cursor);
  const values: Value[] = [];
  let at = headerEnd;
  while (cursor.at < headerEnd) {
    const type = varint(record, cursor);
    const length = type >= 12 ? Math.floor((type - 12) / 2) : type === 7 ? 8 : (INTEGER_BYTES[type] ?? 0);
    values.push(readValue(type, record.subarray(at, at + length)));
    at += length;
  }
  if (at !== record.length) throw new RangeError("the values do not fill the record");
  return values;
}

function readValue(type: number, bytes: Buffer): Value {
  if (type >= 12) return type % 2 === 1 ? bytes.toString() : bytes;
  if (type === 0) return null;
  if (type <= 5) return bytes.readIntBE(0, bytes.length);
  if (type === 6) return safe(bytes.readBigInt64BE());
  if (type === 7) return bytes.readDoubleBE();
  if (type <= 9) return type - 8;
  throw new RangeError("the type is reserved");
}

/** Seven bits a byte, the highest first, and all eight of a ninth. */
function varint(bytes: Buffer, cursor: { at: number }): number {
  let value = 0n;
  for (let count = 1; count < 9; count++) {
    const byte = bytes.readUInt8(cursor.at++);
    value = (value << 7n) | BigInt(byte & 127);
    if (byte < 128) return safe(value);
  }
  return safe(BigInt.asIntN(64, (value << 8n) | BigInt(bytes.readUInt8(cursor.at++))));
}

/** Respool writes no larger number. */
function safe(value: bigint): number {
  if (!Number.isSafeInteger(Number(value))) throw new RangeError("the number is too large");
  return Number(value);
}
