import type { Store } from "@respool/store";
import { AutomergeThread } from "./automerge-thread.ts";
import type { ReplicaName } from "./frames.ts";
import type { Network } from "./network.ts";
import { type Lister, listHoldings } from "./objects/needs.ts";
import { SessionDocuments } from "./session-documents.ts";

/** Long enough to gather a batch, and well within the second that the journal may lag. */
const FOLD_DELAY = 500;
/** A fold that keeps failing, as on a full disk, is tried less and less often. */
const LONGEST_RETRY = 30_000;
const CLOSE_AFTER = 60_000;

/** A store's log as Automerge documents. It folds the journal into them in batches, and at start-up. */
export class Replica {
  readonly #store: Store;
  readonly #name: ReplicaName;
  readonly #list: Lister;
  readonly #sessions = new Map<string, { documents: SessionDocuments; idle: NodeJS.Timeout }>();
  readonly #thread = new AutomergeThread();
  #network: Promise<Network> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #retrying: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(store: Store, name: ReplicaName, list: Lister = (log, work) => listHoldings(store, log, work)) {
    this.#list = list;
    this.#name = name;
    this.#store = store;
    store.sessions.on("grew", () => this.#foldSoon());
    if (this.#unfinished().size > 0) this.#foldSoon();
  }

  async documentsOf(session: string): Promise<SessionDocuments> {
    let entry = this.#sessions.get(session);
    if (!entry) {
      const documents = new SessionDocuments(this.#store, this.#thread, session);
      const idle = setTimeout(() => putAway(documents), CLOSE_AFTER).unref();
      documents.onUsed = () => idle.refresh();
      entry = { documents, idle };
      this.#sessions.set(session, entry);
    }
    return entry.documents;
  }

  /** The connections to peers. Asking for them loads their code. */
  network(): Promise<Network> {
    this.#network ??= import("./network.ts").then(
      ({ Network }) => new Network(this.#store, this.#name, (session) => this.documentsOf(session), this.#list),
    );
    return this.#network;
  }

  /** Resolves once a backlog that a peer is sending is in, or soon anyway. It never rejects, and loads nothing. */
  async fetched(session: string): Promise<void> {
    await this.#network?.then((network) => network.fetched(session)).catch(() => {});
  }

  /** Empties the journal into the documents. One session's failure does not hold up the others. */
  async fold(): Promise<void> {
    const failures: unknown[] = [];
    for (const session of this.#unfinished()) {
      // One that is being restored cannot be folded until it is published.
      if (!this.#store.sessions.find(session)) this.#foldSoon();
      await this.#unlessGone(session, (documents) => documents.fold()).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  /** Folds, and then stores every document in as few bytes as it can take. */
  async compact(): Promise<void> {
    await this.fold();
    for (const { id } of this.#store.sessions.byActivity()) {
      if (this.#store.documents.inPieces(id).length === 0) continue;
      await this.#unlessGone(id, (documents) => documents.compact().finally(() => documents.close()));
    }
  }

  /** Closes the connections and the documents of a session that was removed. */
  async forget(session: string): Promise<void> {
    (await this.#network)?.forget(session);
    const entry = this.#sessions.get(session);
    this.#sessions.delete(session);
    clearTimeout(entry?.idle);
    await entry?.documents.close();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    clearTimeout(this.#retrying);
    (await this.#network)?.close();
    // What cannot be folded now is folded at the next start.
    await this.fold().catch(() => {});
    for (const { documents, idle } of this.#sessions.values()) {
      clearTimeout(idle);
      await putAway(documents);
    }
    await this.#thread.end();
  }

  /** The store refuses the writes of a session that is removed meanwhile, and that is no failure. */
  async #unlessGone(session: string, work: (documents: SessionDocuments) => Promise<void>): Promise<void> {
    const log = this.#store.sessions.find(session);
    try {
      if (log) await work(await this.documentsOf(session));
    } catch (error) {
      if (!log?.isRemoved) throw error;
    }
  }

  /** The sessions with ops in the journal, or in a document and not yet in the log. */
  #unfinished(): Set<string> {
    const { documents } = this.#store;
    return new Set([...documents.journaledSessions(), ...documents.unread().map(({ session }) => session)]);
  }

  #foldSoon(): void {
    if (this.#closed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.fold().catch(() => this.#retry(FOLD_DELAY));
    }, FOLD_DELAY).unref();
  }

  /** It has a timer of its own, so that one session that cannot be folded delays no other. */
  #retry(delay: number): void {
    if (this.#closed) return;
    this.#retrying ??= setTimeout(() => {
      this.#retrying = undefined;
      this.fold().catch(() => this.#retry(Math.min(2 * delay, LONGEST_RETRY)));
    }, delay).unref();
  }
}

/** A document that cannot be compacted now is only larger. */
async function putAway(documents: SessionDocuments): Promise<void> {
  await documents.compact().catch(() => {});
  await documents.close();
}
