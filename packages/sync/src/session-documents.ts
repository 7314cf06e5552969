import { decodeChange, getAllChanges, getChangesSince, getHeads } from "@automerge/automerge";
import { hashOf, Queue } from "@respool/model";
import type { Store } from "@respool/store";
import { type Insertions, insertionsOf, newRoot, newSegment, pushOps, pushSegment, roomFor } from "./log-document.ts";
import { readSaved } from "./saved-document.ts";
import type { Handle, Shelf } from "./shelf.ts";

const BATCH = 1000;
const MAX_OPEN = 8;

/** One session's Automerge documents: a root, and the segments that it names. Work on them takes turns. */
export class SessionDocuments {
  /** Called with each document that has changed, once the change is durable. */
  onSaved: (id: string) => void = () => {};
  readonly #store: Store;
  readonly #shelf: Shelf;
  readonly #session: string;
  readonly #queue = new Queue();
  /** The documents in memory, least recently used first. */
  readonly #open = new Set<string>();

  constructor(store: Store, shelf: Shelf, session: string) {
    this.#store = store;
    this.#shelf = shelf;
    this.#session = session;
  }

  /** Moves the session's journal rows into its documents. A row goes in the commit that saves its op. */
  async fold(): Promise<void> {
    while (await this.#turn(() => this.#foldBatch()));
  }

  /** Gives `use` the whole log, read afresh: every entry ever inserted in any of the documents, then the journal. */
  read<T>(use: (texts: string[]) => T): Promise<T> {
    return this.#turn(async () => {
      this.#trim(0);
      const texts: string[][] = [];
      for (const { id } of this.#store.documents.of(this.#session)) {
        const handle = await this.#use(id);
        texts.push(insertionsOf(getAllChanges(handle.doc()).map(decodeChange)).ops);
        this.#trim(0);
      }
      return use([...texts.flat(), ...this.#store.documents.journal(this.#session).map(({ text }) => text)]);
    });
  }

  /** Runs `use` on one of the session's documents, while nothing else changes it. */
  view(id: string, use: (handle: Handle) => void): Promise<void> {
    return this.#turn(async () => use(await this.#use(id)));
  }

  /**
   * Lets `apply` bring a peer's changes into a document. They are saved in one transaction with `index`, which gets
   * what they add to the log, and only then does anyone hear of them.
   */
  update(id: string, apply: (handle: Handle) => void, index: (insertions: Insertions) => void): Promise<void> {
    return this.#turn(async () => {
      const handle = await this.#use(id);
      const before = getHeads(handle.doc());
      apply(handle);
      const changes = getChangesSince(handle.doc(), before);
      if (changes.length > 0) await this.#save([handle], () => index(insertionsOf(changes.map(decodeChange))));
    });
  }

  /** The durable bytes of one of the session's documents. Empty for any other id. */
  saved(id: string): Uint8Array {
    return this.#store.documents.find(id)?.session === this.#session ? this.#shelf.saved(id) : new Uint8Array();
  }

  /**
   * Stores a peer's saved bytes as a document of which nothing has arrived yet, in one transaction with `index`.
   * False, with nothing changed, if some of it has arrived or the bytes are not one whole document.
   */
  adopt(id: string, data: Uint8Array, index: (insertions: Insertions) => void): Promise<boolean> {
    return this.#turn(async () => {
      const row = this.#store.documents.find(id);
      const saved = row?.session === this.#session && row.heads === "" ? readSaved(data) : undefined;
      if (!saved) return false;
      this.#open.delete(id);
      await this.#shelf.saveBytes(id, data, () => {
        this.#noteHeads(id, saved.heads);
        index(saved.insertions);
      });
      return true;
    });
  }

  /** Frees the memory that the documents take. */
  close(): Promise<void> {
    return this.#queue.run(() => this.#trim(0));
  }

  /** After a failure, memory may be ahead of the store: forget it, so that the next turn starts from what is durable. */
  #turn<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue.run(async () => {
      try {
        const result = await work();
        this.#trim(MAX_OPEN);
        return result;
      } catch (error) {
        this.#trim(0);
        throw error;
      }
    });
  }

  async #foldBatch(): Promise<boolean> {
    const { documents } = this.#store;
    const rows = documents.journal(this.#session, BATCH);
    if (rows.length === 0) return false;
    const texts = rows.map(({ text }) => text);
    const known = documents.of(this.#session);
    const newest = known.findLast(({ heads }) => heads !== "");
    let segment = newest
      ? await this.#use(newest.id)
      : this.#keepOpen(this.#shelf.createAs(newRoot(hashOf(texts[0] ?? ""))));
    const rootId = known[0]?.id ?? segment.documentId;
    const changed = [segment];
    if (roomFor(segment.doc(), texts) === 0) {
      const root = await this.#use(rootId);
      segment = this.#keepOpen(this.#shelf.create(newSegment()));
      root.change((document) => pushSegment(document, segment.url));
      changed.splice(0, 1, root, segment);
    }
    const room = roomFor(segment.doc(), texts);
    segment.change((document) => pushOps(document, texts.slice(0, room)));
    await this.#save(changed, () => documents.clearJournal(this.#session, rows[room - 1]?.seq ?? 0));
    return true;
  }

  async #save(handles: Handle[], work: () => void): Promise<void> {
    await this.#shelf.save(handles, () => {
      for (const handle of handles) this.#noteHeads(handle.documentId, getHeads(handle.doc()));
      work();
    });
    for (const handle of handles) this.onSaved(handle.documentId);
  }

  #noteHeads(id: string, heads: string[]): void {
    this.#store.documents.put({ id, session: this.#session, heads: heads.toSorted().join(" ") });
  }

  #keepOpen(handle: Handle): Handle {
    this.#open.add(handle.documentId);
    return handle;
  }

  async #use(id: string): Promise<Handle> {
    const wasOpen = this.#open.delete(id);
    this.#open.add(id);
    return wasOpen || this.#store.documents.find(id)?.heads ? this.#shelf.open(id) : this.#shelf.openEmpty(id);
  }

  #trim(keep: number): void {
    for (const id of [...this.#open].slice(0, Math.max(0, this.#open.size - keep))) {
      this.#shelf.close(id);
      this.#open.delete(id);
    }
  }
}
