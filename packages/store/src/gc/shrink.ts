import { setImmediate } from "node:timers/promises";
import type { Database } from "../database.ts";
import type { Work } from "../work.ts";

const PAGES_AT_ONCE = 32;

/** Gives SQLite's free pages back to the file system. */
export async function shrink(database: Database, work: Work): Promise<void> {
  const free = (): number => database.column<number>("PRAGMA freelist_count")[0] ?? 0;
  const total = free();
  work.begin("Giving space back", total);
  // Other work may free pages as fast as this takes them.
  for (let left = total; left > 0 && free() > 0; left -= PAGES_AT_ONCE) {
    database.transaction(() => database.all(`PRAGMA incremental_vacuum(${PAGES_AT_ONCE})`), false);
    await setImmediate();
    await work.advance(Math.min(left, PAGES_AT_ONCE));
    work.throwIfCancelled();
  }
}
