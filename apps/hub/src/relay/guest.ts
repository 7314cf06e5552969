import { Queue } from "@respool/model";
import { type FrameOf, LANES, MOST_ASKS, type Peer } from "@respool/sync/relay";
import type { Objects } from "../storage/objects.ts";
import { objectsToSend } from "./download.ts";
import type { RoomDocuments } from "./room-documents.ts";
import { Upload } from "./upload.ts";

/** A daemon gives up on a peer that stays silent, and checking a large upload can take a while. */
const KEEP_ALIVE = 5000;

export interface GuestParts {
  session: string;
  objects: Objects;
  documents: RoomDocuments;
  catchUp(): Promise<void>;
  /** Resolves once a document has changed, or a peer has gone. */
  changed(): Promise<void>;
  moved(direction: "in" | "out", bytes: number): void;
  /** Closes the peer's link, and says why. */
  fail(peer: Peer, error: unknown): void;
}

/** A hub's side of what one daemon asks of it: objects, and word that its work is safe. */
export class Guest {
  /** How many of its asks have no answer yet. */
  asks = 0;
  readonly #parts: GuestParts;
  readonly #peer: Peer;
  readonly #uploads = new Queue();
  readonly #serving = new Set<Promise<void>>();
  /** By document: the heads that the last answers gave. */
  readonly #told = new Map<string, string>();
  #nextPull: Promise<void> | undefined;

  constructor(parts: GuestParts, peer: Peer) {
    this.#parts = parts;
    this.#peer = peer;
  }

  /** Gets what the ops that are stored now need, as far as the daemon has it. */
  pull(): Promise<void> {
    const { session, objects, documents, catchUp, moved, fail } = this.#parts;
    const { link, invite } = this.#peer;
    const stored = (bytes: number): void => {
      moved("in", bytes);
      catchUp().catch((error: unknown) => fail(this.#peer, error));
    };
    this.#nextPull ??= this.#uploads.run(() => {
      this.#nextPull = undefined;
      const alive = setInterval(() => link.send({ type: "respool.stocked" }), KEEP_ALIVE);
      const upload = new Upload(objects, { session, invite }, link, stored);
      return upload.run(documents.latest).finally(() => clearInterval(alive));
    });
    return this.#nextPull;
  }

  /** Several replies are read at once, since each waits for the object store. Resolves once there is room for another. */
  async serve({ id, hashes }: FrameOf<"respool.want">): Promise<void> {
    const { session, objects, moved, fail } = this.#parts;
    const serving: Promise<void> = objectsToSend(objects, session, hashes)
      .then((found) => {
        this.#peer.link.send({ type: "respool.objects", id, objects: found });
        moved(
          "out",
          found.reduce((sum, encoded) => sum + (encoded?.data.length ?? 0), 0),
        );
      })
      .catch((error: unknown) => fail(this.#peer, error))
      .finally(() => this.#serving.delete(serving));
    this.#serving.add(serving);
    if (this.#serving.size > LANES) await Promise.race(this.#serving);
  }

  /** Later frames bring what the answer waits for, so this must not block them. */
  answer(ask: FrameOf<"respool.ask">): void {
    if (this.asks === MOST_ASKS) throw new RangeError("it asks too often to be answered");
    this.asks++;
    this.#answer(ask)
      .catch((error: unknown) => this.#parts.fail(this.#peer, error))
      .finally(() => this.asks--);
  }

  /** Answers once the asker's documents are durable, with every object of theirs that it could give. */
  async #answer({ id, documents: theirs }: FrameOf<"respool.ask">): Promise<void> {
    const { documents, catchUp, changed } = this.#parts;
    const { link, readOnly } = this.#peer;
    await catchUp();
    // A repair asks only to know that its earlier frames were handled, and would drop any heads that it was told.
    if (!theirs) return link.send({ type: "respool.answer", id, heads: [] });
    for (const [document, heads] of readOnly ? [] : theirs) {
      for (let change = changed(); !(await documents.has(document, heads)); change = changed()) {
        if (link.isClosed) return;
        await change;
      }
    }
    if (!readOnly) await this.pull();
    const differing = (await documents.heads()).filter(([document, heads]) => heads !== this.#told.get(document));
    for (const [document, heads] of differing) this.#told.set(document, heads);
    link.send({ type: "respool.answer", id, heads: [], documents: differing });
  }
}
