import { crc32 } from "node:zlib";
import { type Cell, type Point, REPAIR_HINT, RespoolError } from "@respool/model";

// SQLite keeps no checksums, and one wrong number in these rows would give another point's conversation.

export function sumOfPoint(point: Point): number {
  const { id, kind, branch, author, time, generation, parents, tree, chat, lastPosition, problem } = point;
  const links = `${id} ${generation} ${parents} ${tree} ${chat} ${lastPosition}`;
  return crc32(`${links} ${kind} ${branch} ${author} ${time} ${problem}`) | 0;
}

export function sumOfCell({ previous, length, message, position, by }: Cell): number {
  return crc32(`${previous} ${length} ${message} ${position} ${by}`) | 0;
}

export function damagedRow(what: string, cause?: unknown): RespoolError {
  return new RespoolError("STORE_DAMAGED", `The store's record of ${what} is damaged.`, REPAIR_HINT, { cause });
}

/** Reads a column that was written as JSON. */
export function storedJson<T>(text: string, what: string): T {
  try {
    return JSON.parse(text) as T;
  } catch (cause) {
    throw damagedRow(what, cause);
  }
}
