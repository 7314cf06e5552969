import type { Database } from "../database.ts";

const ROWS_AT_ONCE = 100;

/**
 * A session records one author's run of captures as one op, so all but a run's last say nothing, and only pin trees.
 * A mark ends a run, since its message is recorded there.
 */
const SILENT_CAPTURES = `DELETE FROM captures WHERE folder = ?1 AND seq > ?2 AND seq <= ?2 + ${ROWS_AT_ONCE}
  AND EXISTS (SELECT 1 FROM captures AS next WHERE next.folder = ?1
    AND next.seq = (SELECT min(seq) FROM captures AS later WHERE later.folder = ?1 AND later.seq > captures.seq)
    AND next.author = captures.author AND next.session IS captures.session)
  AND seq NOT IN (SELECT mark ->> 'capture' FROM marks JOIN recordings ON recordings.key = recording WHERE recordings.folder = ?1)`;

/** Deletes the captures that waited for an idle session and that it would pass over. */
export function* pruneCaptures(database: Database): Generator<void> {
  const next = "SELECT seq FROM captures WHERE folder = ? AND seq > ? ORDER BY seq LIMIT 1";
  for (const folder of database.column<string>("SELECT id FROM folders")) {
    for (let after = -1; ; after += ROWS_AT_ONCE) {
      const [first] = database.column<number>(next, folder, after);
      yield;
      if (first === undefined) break;
      after = first - 1;
      database.transaction(() => database.run(SILENT_CAPTURES, folder, after), false);
    }
  }
}
