import { CLAIMS_BRANCH, type Hash, type Objects, parseOp } from "@respool/model";
import { Claims } from "../claims.ts";
import type { Database } from "../database.ts";
import { isSurely } from "../object-reader.ts";
import { ObjectStore } from "../object-store.ts";

const TEXTS = `SELECT session, text, 1 AS shows FROM ops WHERE branch = ?1
  UNION ALL SELECT session, text, 0 FROM waiting WHERE instr(text, ?1)`;
const CLAIMED = "SELECT session, lower(hex(hash)) AS hash FROM claims";

/**
 * Notes again what ops say is withheld or purged, before a repair takes it for lost and reads it back in. An op does not
 * tell whose purge it was, so where notes were lost, a purge that has none counts as made here. Call in a transaction.
 */
export function restoreClaims(database: Database, wereNotesLost: boolean): void {
  const objects = new ObjectStore(database);
  // A pack that is damaged too must not stop the salvage.
  const readable: Objects = {
    has: (hash) => isSurely(() => objects.has(hash)),
    get: (hash) => objects.get(hash),
    put: (content) => objects.put(content),
  };
  const claimsOf = (session: number): Claims => new Claims(database, session, readable);
  try {
    const noted = new Set(database.column<Hash>("SELECT lower(hex(hash)) FROM absences"));
    for (const row of database.all<{ session: number; text: string; shows: number }>(TEXTS, CLAIMS_BRANCH)) {
      const op = parseOp(`${row.text}`);
      if ("id" in op) claimsOf(row.session).note(op, row.shows === 1);
    }
    for (const { session, hash } of wereNotesLost ? database.all<{ session: number; hash: Hash }>(CLAIMED) : []) {
      const why = noted.has(hash) ? undefined : claimsOf(session).unmet(hash);
      if (why) objects.absences.note(hash, why === "withheld" ? why : "purged");
    }
  } finally {
    objects.packs.close();
  }
}
