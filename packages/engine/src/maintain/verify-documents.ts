import { hashOf, listed, type OpId, RespoolError } from "@respool/model";
import { type Log, Spool, type Work } from "@respool/store";
import type { Engine } from "../engine.ts";

export const RESTORE = "Restore the home from a backup. Points that do not need it still work.";
export const REBUILD = "Run `respool verify --rebuild`.";
const PAGE = 1000;

export type Report = (message: string, hint: string) => void;

/** Holds the index to the documents, with one of them in memory at a time. A rebuild that would lose an op is not made. */
export async function verifyDocuments(
  { store, replica }: Engine,
  log: Log,
  work: Work,
  rebuild: boolean,
  report: Report,
): Promise<void> {
  const documents = await replica.documentsOf(log.id);
  /** By an op's number in the index: whether a document has it. */
  const isWritten = new Uint8Array((log.index.last()?.seq ?? 0) + 1);
  /** Entries that were not in the index when this began. They may be by now. */
  const others = new Set<OpId>();
  const toDerive = new Spool(store.database);
  const note = (text: string): boolean => {
    const id = hashOf(text);
    const seq = log.index.seqOf(id) ?? 0;
    const isIndexed = seq > 0 && seq < isWritten.length;
    if (isIndexed) isWritten[seq] = 1;
    else others.add(id);
    return rebuild || !isIndexed;
  };
  const each = async (texts: string[]): Promise<void> => {
    const kept: string[] = [];
    for (const text of texts) {
      if (note(text)) kept.push(text);
      await work.advance(0);
    }
    toDerive.add(kept);
  };
  const last = (journal: string[]): void => {
    toDerive.add(journal.filter(note));
    const lost: OpId[] = [];
    for (let page = log.index.after(0, PAGE); page.length > 0; page = log.index.after(page.at(-1)?.seq ?? 0, PAGE)) {
      for (const { seq, id } of page) if (!isWritten[seq] && !others.has(id)) lost.push(id);
    }
    if (lost.length > 0) report(`its documents lack ops ${listed(lost)}.`, RESTORE);
    else store.transaction(() => derive(log, toDerive, rebuild, report));
  };
  await documents.read(each, last).finally(() => toDerive.close());
}

function derive(log: Log, texts: Iterable<string>, rebuild: boolean, report: Report): void {
  const before = log.index.count();
  log.derive(texts, rebuild);
  const gained = log.index.count() - before;
  if (gained < 0)
    throw new RespoolError("STORE_DAMAGED", `${-gained} ops cannot be derived again, so nothing was rebuilt.`, RESTORE);
  if (gained > 0 && !rebuild) report(`its index lacked ${gained} ops, which were added.`, REBUILD);
}
