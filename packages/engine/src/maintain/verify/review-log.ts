import { hashOf, type OpId, parseOp } from "@respool/model";
import { type Log, Spool, sessionIdOf, type Work } from "@respool/store";
import { type DiskMap, type Ledger, Rows } from "@respool/store/repair";
import type { DocumentDesk } from "@respool/sync/repair";
import type { Engine } from "../../engine.ts";

const PAGE = 1000;
/** Telling whether a damaged row is of this session reads the whole index. Past this many, each is taken to be. */
const MOST_SEARCHED = 100;

/** How the two copies of a session's ops stand to each other: its documents and journal, and its index. */
export interface Review {
  /** The root document's id and the session's first op, if the index has that. */
  root?: { id: string; first: OpId };
  /** The documents that cannot be read whole, or that the others and the store disagree about. */
  damaged: Set<string>;
  /** Rows of `documents` that no document names, and that have no bytes. */
  strays: string[];
  /** Journal rows whose text has changed. */
  altered: { seq: number; text: string }[];
  /** Ops whose only sound copy is in the index. */
  unwritten: DiskMap<true>;
  /** Ops with no sound copy. */
  gone: DiskMap<true>;
  /** Ops that the index lacks. */
  unindexed: DiskMap<true>;
  /** How many rows of the index are no op of this session. */
  foreign: number;
  /** Every entry, if that was asked for. */
  texts: Iterable<string>;
}

export function areDocumentsWhole({ damaged, strays, altered, unwritten, gone }: Review): boolean {
  return damaged.size + strays.length + altered.length + unwritten.size + gone.size === 0;
}

/** Reads one document at a time. Nothing is added to the log between the review's end and the first wait in `then`. */
export async function reviewLog<T>(
  { store, replica }: Engine,
  log: Log,
  { ledger, work, withTexts }: { ledger: Ledger; work: Work; withTexts?: boolean },
  then: (review: Review, desk: DocumentDesk) => T | Promise<T>,
): Promise<T> {
  const texts = withTexts ? new Spool(store.database) : undefined;
  const review: Review = {
    damaged: new Set(),
    strays: [],
    altered: [],
    unwritten: ledger.map(),
    gone: ledger.map(),
    unindexed: ledger.map(),
    foreign: 0,
    texts: texts ?? [],
  };
  const written = new Written(log, ledger.map());
  const documents = await replica.documentsOf(log.id);
  const reviewing = documents.apart(async (desk) => {
    const named = new Set<string>();
    for (const { id } of store.documents.of(log.id)) {
      const entries = await desk.entriesOf(id);
      if (!entries) review.damaged.add(id);
      for (const segment of entries?.segments ?? []) if (segment) named.add(segment);
      for (const text of entries?.ops ?? []) {
        written.add(text);
        await work.advance(0);
      }
      texts?.add(entries?.ops ?? []);
    }
    const first = log.index.first()?.id;
    if (first && sessionIdOf(first) === log.id) review.root = { id: await desk.thread.call("rootOf", first), first };

    const journal = store.documents.journal(log.id).map(({ seq, text }) => ({ seq, text: `${text}` }));
    const strange = journal.filter(({ text }) => log.index.seqOf(hashOf(text)) === undefined);
    for (const row of journal) if (!strange.includes(row)) written.add(row.text);
    const rows = new Rows(store.database, log.id);
    const lengths = sortUnwritten(log, rows, written, review, new Set(strange.map(({ text }) => hashOf(text))));
    // Either the journal's text has changed, and the index has the op that it was, or the index has lost its row.
    review.altered = strange.filter(({ text }) => "malformed" in parseOp(text) || lengths.has(Buffer.byteLength(text)));
    for (const row of strange) if (!review.altered.includes(row)) written.add(row.text);
    texts?.add(journal.filter((row) => !review.altered.includes(row)).map(({ text }) => text));
    for (const id of written.others.keys())
      if ((log.index.seqOf(id) ?? 0) <= 0 && !rows.isWaiting(id)) review.unindexed.add(id, true);
    matchRows(store, log, named, review);
    return then(review, desk);
  });
  return reviewing.finally(() => texts?.close());
}

/** The ops that documents and journal hold. */
class Written {
  /** Those that were not in the index when this began. They may be by now. */
  readonly others: DiskMap<true>;
  readonly #log: Log;
  /** By an op's number in the index. */
  readonly #flags: Uint8Array;

  constructor(log: Log, others: DiskMap<true>) {
    this.#log = log;
    this.others = others;
    // The number of a damaged row may be anything.
    this.#flags = new Uint8Array(Math.min((log.index.last()?.seq ?? 0) + 1, 2 ** 26));
  }

  /** A peer can write anything in a document, and what is no op of the session does not count. */
  add(text: string): void {
    const id = hashOf(text);
    const seq = this.#log.index.seqOf(id) ?? 0;
    if (seq > 0 && seq < this.#flags.length) this.#flags[seq] = 1;
    else if (isOpOf(this.#log, text)) this.others.add(id, true);
  }

  has(seq: number, id: OpId): boolean {
    return this.#flags[seq] === 1 || this.others.has(id);
  }
}

function isOpOf(log: Log, text: string): boolean {
  const op = parseOp(text);
  return "id" in op && (op.parents.length > 0 || sessionIdOf(op.id) === log.id);
}

/** Sorts the rows of the index that nothing else holds, and gives the lengths of the first unwritten texts. */
function sortUnwritten(log: Log, rows: Rows, written: Written, review: Review, journaled: Set<OpId>): Set<number> {
  const lengths = new Set<number>();
  const heads = new Set(rows.heads());
  let searches = 0;
  const isNamed = (id: OpId): boolean => heads.has(id) || searches++ >= MOST_SEARCHED || rows.isParent(id);
  const isKnown = (id: OpId): boolean =>
    log.index.seqOf(id) !== undefined || written.others.has(id) || journaled.has(id);
  for (let page = log.index.after(0, PAGE); page.length > 0; page = log.index.after(page.at(-1)?.seq ?? 0, PAGE)) {
    for (const { seq, id } of page) {
      if (written.has(seq, id)) continue;
      const { text } = rows.op(id);
      const op = hashOf(text) === id && isOpOf(log, text) ? parseOp(text) : undefined;
      if (op && "id" in op && (op.parents.every(isKnown) || isNamed(id))) {
        review.unwritten.add(id, true);
        if (lengths.size < PAGE) lengths.add(Buffer.byteLength(text));
      } else if (!op && isNamed(id)) review.gone.add(id, true);
      else review.foreign++;
    }
  }
  return lengths;
}

/** The root comes first, some document names each of the others, and each that is named has a row. */
function matchRows(store: Engine["store"], log: Log, named: ReadonlySet<string>, review: Review): void {
  const { documents, sessions } = store;
  const { root, damaged } = review;
  const ids = documents.of(log.id).map(({ id }) => id);
  for (const id of named) {
    const owner = documents.find(id)?.session;
    if (owner === undefined || !sessions.find(`${owner}`)) damaged.add(id);
  }
  for (const id of ids.filter((one) => one !== (root?.id ?? ids[0]) && !named.has(one))) {
    if (documents.pieces(id).length > 0) damaged.add(root?.id ?? ids[0] ?? id);
    else {
      damaged.delete(id);
      review.strays.push(id);
    }
  }
  if (root && (ids.length > 0 ? ids[0] !== root.id : review.unwritten.has(root.first))) damaged.add(root.id);
}
