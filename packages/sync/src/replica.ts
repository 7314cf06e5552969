import type { Store } from "@respool/store";
import type { ReplicaName } from "./frames.ts";
import type { Network } from "./network.ts";
import type { SessionDocuments } from "./session-documents.ts";

/** Long enough to gather a batch, and well within the second that the journal may lag. */
const FOLD_DELAY = 500;
const CLOSE_AFTER = 60_000;

/** A store's log as Automerge documents. It folds the journal into them in batches, and at start-up. */
export class Replica {
  /** Why the last fold failed, until one succeeds. The journal keeps the ops meanwhile. */
  failure: unknown;
  readonly #store: Store;
  readonly #name: ReplicaName;
  readonly #sessions = new Map<string, { documents: SessionDocuments; idle: NodeJS.Timeout }>();
  #create: Promise<(session: string) => SessionDocuments> | undefined;
  #network: Promise<Network> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(store: Store, name: ReplicaName) {
    this.#name = name;
    this.#store = store;
    store.sessions.on("grew", () => this.#foldSoon());
    if (store.documents.journaledSessions().length > 0) this.#foldSoon();
  }

  async documentsOf(session: string): Promise<SessionDocuments> {
    this.#create ??= loadAutomerge(this.#store);
    const create = await this.#create;
    let entry = this.#sessions.get(session);
    if (!entry) {
      const documents = create(session);
      entry = { documents, idle: setTimeout(() => documents.close(), CLOSE_AFTER).unref() };
      this.#sessions.set(session, entry);
    }
    entry.idle.refresh();
    return entry.documents;
  }

  /** The connections to peers. Asking for them loads Automerge. */
  network(): Promise<Network> {
    this.#network ??= import("./network.ts").then(
      ({ Network }) => new Network(this.#store, this.#name, (session) => this.documentsOf(session)),
    );
    return this.#network;
  }

  /** Resolves once a backlog that a peer is sending is in, or soon anyway. It never rejects, and never loads Automerge. */
  async fetched(session: string): Promise<void> {
    await this.#network?.then((network) => network.fetched(session)).catch(() => {});
  }

  /** Empties the journal into the documents. One session's failure does not hold up the others. */
  async fold(): Promise<void> {
    const failures: unknown[] = [];
    for (const session of this.#store.documents.journaledSessions()) {
      await (await this.documentsOf(session)).fold().catch((error: unknown) => failures.push(error));
    }
    this.failure = failures[0];
    if (failures.length > 0) throw failures[0];
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    (await this.#network)?.close();
    // What cannot be folded now is folded at the next start.
    await this.fold().catch(() => {});
    for (const { documents, idle } of this.#sessions.values()) {
      clearTimeout(idle);
      await documents.close();
    }
  }

  #foldSoon(): void {
    if (this.#closed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.fold().catch(() => this.#foldSoon());
    }, FOLD_DELAY).unref();
  }
}

/** Automerge takes long to load, so the daemon answers its first request without it. */
async function loadAutomerge(store: Store): Promise<(session: string) => SessionDocuments> {
  const [{ Shelf }, { SessionDocuments }] = await Promise.all([import("./shelf.ts"), import("./session-documents.ts")]);
  const shelf = new Shelf(store);
  return (session) => new SessionDocuments(store, shelf, session);
}
