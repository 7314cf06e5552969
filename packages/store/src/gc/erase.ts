import { type Hash, listed, RespoolError } from "@respool/model";
import type { Store } from "../store.ts";
import type { Work } from "../work.ts";
import { collect } from "./collect.ts";

/** Work in flight can make a pack stay through one collection. */
const PASSES = 2;
const FINISH = "Then run the purge again. The daemon's next start also finishes it.";

/**
 * Takes purged content out of every file of the store. If it is cut short, it can be run again. Gives the objects that
 * stay, because other content is made of the same bytes. Nothing may remove a session, or rebuild one, until it ends.
 */
export async function erase(store: Store, work: Work): Promise<Hash[]> {
  const { objects, database } = store;
  const doomed = [...objects.absences.erasing().keys()];
  if (doomed.length === 0) return [];
  const left = (): Hash[] => doomed.filter((hash) => objects.describe(hash));
  for (let pass = 0; pass === 0 || (pass < PASSES && left().length > 0); pass++) {
    const { problems } = await collect(store, work);
    if (problems.length > 0) {
      const message = `The purge is not finished, since the store is damaged. ${listed(problems, 1)}`;
      throw new RespoolError("STORE_DAMAGED", message, `Run \`respool verify --repair\`. ${FINISH}`);
    }
  }

  work.begin("Rewriting the database");
  store.transaction(() => {
    // These may quote what a command printed of a file.
    database.run("DELETE FROM guard_results");
    database.run(`DELETE FROM replies WHERE instr(reply, '"output":') OR instr(reply, '"diff":')`);
  });
  await store.backfill.run();
  // Deleted rows stay in free pages, in the slack of used ones, and in the log.
  database.exec("VACUUM");
  await store.backfill.run();
  const isBusy = database.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy;
  await objects.packs.removeLeftovers();
  if (isBusy || objects.packs.hasLeftovers) {
    const what = isBusy
      ? `another program has ${database.path} open`
      : `old packs in ${objects.packs.dir} cannot be deleted`;
    throw new RespoolError("STORE_FAILED", `The purge is not finished, since ${what}.`, `Put that right. ${FINISH}`);
  }
  const kept = new Set(left());
  store.transaction(() => objects.absences.erased(doomed.filter((hash) => !kept.has(hash))));
  return [...kept];
}
