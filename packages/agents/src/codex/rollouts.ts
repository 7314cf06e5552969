import { closeSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Row } from "../session-files.ts";

/** A header holds Codex's whole system prompt. */
const HEADER_ROOM = 1024 * 1024;
/** Open calls are near the end. */
const TAIL_ROOM = 256 * 1024;
const ROLLOUT_ID = /rollout-(?:[\d-]+T\d\d-\d\d-\d\d-)?(.+)\.jsonl$/;

/** The `payload` of a rollout's first row. Empty if that cannot be read. */
export function headerOf(file: string): Row {
  return payloadOf(linesOf(file, 0, HEADER_ROOM)[0]);
}

/** The payloads of a rollout's last rows, each with its row's `timestamp`. */
export function tailOf(file: string): Row[] {
  return linesOf(file, -TAIL_ROOM, TAIL_ROOM).map(payloadOf);
}

/**
 * The rows that a fork has from earlier rollouts, which it names by id and length. None for a rollout that is no fork,
 * and `undefined` if one of them is not in `codexHome`.
 */
export function inheritedRows(header: Row, codexHome: string, seen: readonly unknown[] = []): string[] | undefined {
  if (!header.history_base) return [];
  const { thread_id: id, end_byte_offset: length } = header.history_base as Row;
  if (typeof id !== "string" || typeof length !== "number" || seen.includes(id)) return undefined;
  const file = findRollout(id, codexHome);
  const rows = file ? linesOf(file, 0, length) : [];
  const earlier = rows.length > 0 ? inheritedRows(payloadOf(rows[0]), codexHome, [...seen, id]) : undefined;
  return earlier?.concat(rows);
}

function findRollout(id: string, codexHome: string): string | undefined {
  for (const folder of ["sessions", "archived_sessions"].map((name) => join(codexHome, name))) {
    try {
      const found = readdirSync(folder, { recursive: true, encoding: "utf8" }).find(
        (name) =>
          // The id is recorded text, and part of one must not bring in some other conversation.
          ROLLOUT_ID.exec(name)?.[1] === id,
      );
      if (found) return join(folder, found);
    } catch {
      // Codex makes each folder when it first needs it.
    }
  }
  return undefined;
}

/** A negative `start` counts from the end. The first and the last line may be cut. None, if the file cannot be read. */
function linesOf(file: string, start: number, length: number): string[] {
  let fd: number | undefined;
  try {
    fd = openSync(file, "r");
    const { size } = fstatSync(fd);
    const bytes = Buffer.allocUnsafe(Math.min(length, size));
    const read = readSync(fd, bytes, 0, bytes.length, start < 0 ? Math.max(0, size + start) : start);
    return bytes.toString("utf8", 0, read).split("\n").filter(Boolean);
  } catch {
    return [];
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function payloadOf(line = ""): Row {
  try {
    const { timestamp, payload } = JSON.parse(line) as { timestamp?: unknown; payload?: Row };
    return payload ? { timestamp, ...payload } : {};
  } catch {
    return {};
  }
}
