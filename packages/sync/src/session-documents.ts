import { hashOf, Queue, REPAIR_HINT, RespoolError } from "@respool/model";
import { isLoss, type Store } from "@respool/store";
import type { AutomergeThread } from "./automerge-thread.ts";
import { headsIn, headsText } from "./heads.ts";
import { firstFew, Intake, type Report } from "./intake.ts";
import { offer } from "./offer.ts";
import type { News, Piece } from "./open-documents.ts";
import type { Peer } from "./peer.ts";
import { Resident } from "./resident.ts";
import { soundDocument } from "./sound-bytes.ts";

const BATCH = 1000;

/** Hears of a peer's changes. */
export interface Hearer {
  /** They are saved once this has resolved. */
  expecting(news: News): Promise<void>;
  /** Runs in the transaction that saves them. */
  saving(news: News): void;
  report: Report;
}

/** What a check or a repair of the documents works with. */
export interface DocumentDesk {
  thread: AutomergeThread;
  /** Every entry ever inserted in a document, read afresh. `undefined` if it is damaged. */
  entriesOf(id: string): Promise<News | undefined>;
}

/**
 * One session's Automerge documents: a root, and the segments that it names. Work on them takes turns. Automerge runs
 * on its own thread, and its bytes are stored from here.
 */
export class SessionDocuments {
  /** Called with each document that has changed, once the change is stored. */
  onSaved: (id: string) => void = () => {};
  /** Called as each piece of work on the documents begins. */
  onUsed: () => void = () => {};
  /** Called once ops that a crash or a failure had left unread are in the log, where some may wait for objects. */
  onResumed: () => void = () => {};
  readonly intake: Intake;
  readonly #store: Store;
  readonly #thread: AutomergeThread;
  readonly #session: string;
  readonly #queue = new Queue();
  readonly #resident: Resident;
  #mayBeUnread = true;

  constructor(store: Store, thread: AutomergeThread, session: string) {
    this.intake = new Intake(store, store.sessions.get(session));
    this.#store = store;
    this.#thread = thread;
    this.#resident = new Resident(thread);
    this.#session = session;
  }

  /** Moves the session's journal rows into its documents. A row goes in the commit that saves its op. */
  async fold(): Promise<void> {
    while (await this.#turn(() => this.#foldBatch()));
  }

  /** Runs `work` while nothing else uses the documents, and none is in memory. Damage in them does not stop it. */
  apart<T>(work: (desk: DocumentDesk) => Promise<T>): Promise<T> {
    const entriesOf = async (id: string): Promise<News | undefined> => {
      try {
        return await this.#thread.call("entries", await this.#use(id));
      } catch (error) {
        if (isLoss(error)) return undefined;
        throw error;
      } finally {
        this.#resident.trim(0);
      }
    };
    return this.#queue.run(() => {
      this.#resident.trim(0);
      return work({ thread: this.#thread, entriesOf });
    });
  }

  /** Sends a live peer the sync message that it is owed, if any. */
  offer(id: string, peer: Peer): Promise<void> {
    return this.#turn(() => offer(this.#thread, id, peer, () => this.#use(id)));
  }

  /** Whether a document has these heads, with all its ops taken in. */
  has(id: string, heads: string): Promise<boolean> {
    return this.#turn(async () => {
      const row = this.#store.documents.find(id);
      if (row?.session !== this.#session) return false;
      return row.heads === heads || this.#thread.call("has", await this.#use(id), headsIn(heads));
    });
  }

  /** The texts of a document's ops that are not in the past of the `heads` that it then gives. */
  opsSince(id: string, heads: () => string[]): Promise<string[]> {
    return this.#turn(async () => this.#thread.call("opsSince", await this.#use(id), heads()));
  }

  /** Applies a peer's sync message. Its changes are durable, and in the log, before anyone hears of them. */
  receive(id: string, peer: Peer, message: Uint8Array, hearer: Hearer): Promise<void> {
    return this.#turn(async () => {
      const { syncs, readOnly } = peer;
      const progress = { state: syncs.get(id), readOnly };
      const received = await this.#thread.call("receive", await this.#use(id), progress, message);
      const { state, refused, isHolding, changed } = received;
      syncs.set(id, state);
      this.#resident.noteHolding(id, peer, isHolding);
      if (refused) hearer.report("It made changes, which were refused: its invite is read-only.");
      if (!changed) return;
      await this.#takeIn(changed.piece, changed.news, hearer);
      this.onSaved(id);
    });
  }

  /** Takes in whichever of a document's ops the log lacks. */
  takeAgain(id: string): Promise<void> {
    return this.#turn(async () => {
      const { ops } = await this.#thread.call("entries", await this.#use(id));
      await this.intake.take(ops.values(), () => {});
    });
  }

  /** The stored bytes of one of the session's documents. Empty for any other id, and if they are damaged. */
  saved(id: string): Uint8Array {
    const { documents } = this.#store;
    return soundDocument(documents.find(id)?.session === this.#session ? documents.pieces(id) : []) ?? new Uint8Array();
  }

  /**
   * Stores a peer's saved bytes as a document of which nothing has arrived yet.
   * False, with nothing changed, if some of it has arrived or the bytes are not one whole document.
   */
  adopt(id: string, data: Uint8Array, hearer: Hearer): Promise<boolean> {
    return this.#turn(async () => {
      const row = this.#store.documents.find(id);
      const isEmpty = row?.session === this.#session && row.heads === "";
      const saved = isEmpty ? await this.#thread.call("check", new Uint8Array(data)) : undefined;
      if (!saved) return false;
      this.#resident.close(id);
      await this.#takeIn({ id, heads: saved.heads, data, isWhole: true }, saved.news, hearer);
      return true;
    });
  }

  /** Saves whole, and so compressed, each document that is stored in pieces. */
  async compact(): Promise<void> {
    for (const id of this.#store.documents.inPieces(this.#session)) {
      await this.#turn(async () => {
        const piece = await this.#thread.call("whole", await this.#use(id));
        this.#store.transaction(() => this.#save(piece), false);
      });
    }
  }

  /** Frees the memory that the documents take. */
  close(): Promise<void> {
    return this.#queue.run(() => this.#resident.trim(0));
  }

  /** After a failure, memory may be ahead of the store: forget it, so that the next turn starts from what is stored. */
  #turn<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue.run(async () => {
      try {
        this.onUsed();
        if (this.#mayBeUnread) await this.#readAgain();
        const result = await work();
        this.#resident.trim();
        return result;
      } catch (error) {
        this.#mayBeUnread = true;
        this.#resident.trim(0);
        throw error;
      }
    });
  }

  /** Whether there may be more. */
  async #foldBatch(): Promise<boolean> {
    const { documents } = this.#store;
    const rows = documents.journal(this.#session, BATCH);
    if (rows.length === 0) return false;
    const texts = rows.map(({ text }) => `${text}`);
    // A text that has changed in the journal would reach every peer as an op that nobody wrote.
    const { index } = this.#store.sessions.get(this.#session);
    if (!index.hasAll(texts.map(hashOf)))
      throw new RespoolError(
        "STORE_DAMAGED",
        `The journal and the index of session ${this.#session} disagree.`,
        REPAIR_HINT,
      );
    const newest = documents.newest(this.#session);
    let id = newest
      ? await this.#use(newest)
      : this.#resident.keep(await this.#thread.call("startRoot", hashOf(texts[0] ?? "")));
    const pieces: Piece[] = [];
    let pushed = await this.#thread.call("push", id, texts);
    while (!pushed) {
      const started = await this.#thread.call("startSegment", await this.#use(documents.root(this.#session) ?? id));
      if (id !== started.root.id) this.#resident.close(id);
      id = this.#resident.keep(started.id);
      pieces.push(started.root);
      pushed = await this.#thread.call("push", id, texts);
    }
    pieces.push(pushed.piece);
    const upTo = rows[pushed.count - 1]?.seq ?? 0;
    // If this commit is lost, the journal rows are still there. A new segment is not made again, though, and a peer that
    // had heard only its name would look for it for ever.
    this.#store.transaction(() => {
      for (const piece of pieces) this.#save(piece);
      documents.clearJournal(this.#session, upTo);
    }, pieces.length > 1);
    for (const piece of pieces) this.onSaved(piece.id);
    return pushed.count < rows.length || rows.length === BATCH;
  }

  /** Saves a peer's changes durably. Until all their ops are in the log, the document is marked as unread. */
  async #takeIn(piece: Piece, news: News, hearer: Hearer): Promise<void> {
    await hearer.expecting(news);
    const [texts, report] = [news.ops.values(), firstFew(hearer.report)];
    const isRead = this.#store.transaction(() => {
      this.#save(piece);
      hearer.saving(news);
      const isRead = this.intake.slice(texts, report);
      if (!isRead) this.#store.documents.setUnread(piece.id, true);
      return isRead;
    });
    if (!isRead) await this.#finishReading(piece.id, texts, report);
  }

  /** Goes on with what a crash or a failure cut short. */
  async #readAgain(): Promise<void> {
    for (const { id, session } of this.#store.documents.unread()) {
      if (session !== this.#session) continue;
      const { ops } = await this.#thread.call("entries", await this.#use(id));
      await this.#finishReading(id, ops.values(), () => {});
      this.onResumed();
    }
    this.#mayBeUnread = false;
  }

  async #finishReading(id: string, texts: Iterator<string>, report: Report): Promise<void> {
    await this.intake.take(texts, report);
    this.#store.transaction(() => this.#store.documents.setUnread(id, false), false);
  }

  #save({ id, heads, data, isWhole }: Piece): void {
    const { documents } = this.#store;
    documents.put({ id, session: this.#session, heads: headsText(heads) });
    if (isWhole) documents.removePieces(id);
    documents.addPiece(id, data);
  }

  async #use(id: string): Promise<string> {
    if (!this.#resident.has(id)) {
      const { documents } = this.#store;
      const pieces = documents.pieces(id);
      const [bytes, heads] = [soundDocument(pieces), headsIn(`${documents.find(id)?.heads ?? ""}`)];
      // Going on from a part of it would save that part over the rest.
      if (!bytes || !(await this.#thread.call("open", id, bytes, pieces.length, heads)))
        throw new RespoolError(
          "STORE_DAMAGED",
          `The document ${id} of session ${this.#session} is damaged.`,
          REPAIR_HINT,
        );
    }
    return this.#resident.keep(id);
  }
}
