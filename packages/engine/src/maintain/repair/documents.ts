import type { Log, Work } from "@respool/store";
import { Aside, type Ledger, Rows } from "@respool/store/repair";
import { remakeDocument } from "@respool/sync/repair";
import type { Engine } from "../../engine.ts";
import { reviewLog } from "../verify/review-log.ts";

/** Remakes a session's damaged documents, and writes into them again the ops that only its index still holds. */
export async function mendDocuments(
  engine: Engine,
  log: Log,
  ledger: Ledger,
  work: Work,
): Promise<{ remade: number; journaled: number; dropped: number }> {
  const { store } = engine;
  const { documents, database } = store;
  const rows = new Rows(database, log.id);
  const counts = { remade: 0, journaled: 0, dropped: 0 };
  await reviewLog(engine, log, { ledger, work }, async ({ root, damaged, strays }, desk) => {
    store.transaction(() => strays.map((id) => rows.removeDocument(id)));
    for (const id of damaged) if (id !== root?.id) await remakeDocument(store, desk, log.id, id);
    if (root && damaged.has(root.id)) {
      const segments = documents.of(log.id).flatMap(({ id }) => (id === root.id ? [] : id));
      await remakeDocument(store, desk, log.id, root.id, { first: root.first, segments });
    }
    counts.remade = damaged.size + strays.length;
  });
  await reviewLog(engine, log, { ledger, work }, ({ altered, unwritten }) => {
    if (altered.length > 0)
      new Aside(database.path).write(`${log.id}.journal`, altered.map(({ text }) => text).join("\n"));
    store.transaction(() => {
      for (const { seq } of altered) rows.unjournal(seq);
      for (const id of unwritten.keys()) rows.journal(rows.op(id).text);
    });
    [counts.journaled, counts.dropped] = [unwritten.size, altered.length];
  });
  return counts;
}
