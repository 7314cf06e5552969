import { Queue, RespoolError } from "@respool/model";
import {
  type AutomergeThread,
  type Changed,
  headsIn,
  headsText,
  offer,
  type Peer,
  Resident,
  type Shelf,
  soundDocument,
} from "@respool/sync/relay";
import type { Documents, Marks, Standing } from "../storage/documents.ts";
import { wantsOfOp } from "./needs.ts";

/** Listed in place of heads that only loading would tell. It equals no peer's. */
const UNKNOWN = "?";

let rooms = 0;

/** What the documents tell their room. */
export interface Occupant {
  /** A peer's ops have been stored. If `wanted`, they need objects that the hub lacks. */
  stored(peer: Peer | undefined, ops: number, wanted: boolean, seconds: number): void;
  /** A read-only peer has made changes. */
  refused(peer: Peer): void;
}

interface Known {
  heads: string | null;
  /** Of its last piece that this hub knows of. */
  version: number;
  /** While it is in memory: the version up to which that has all its pieces. */
  loaded: number;
}

/**
 * One session's documents on one hub. Work on them takes turns. Memory is never ahead of the database between two
 * turns, so whatever a peer hears of is durable.
 */
export class RoomDocuments implements Shelf {
  /** No write that this hub has made or read is later. */
  latest = 0;
  /** When a document was last needed in memory, by `performance.now()`. */
  used = 0;
  readonly #session: string;
  readonly #stored: Documents;
  readonly #thread: AutomergeThread;
  readonly #occupant: Occupant;
  readonly #resident: Resident;
  readonly #known = new Map<string, Known>();
  readonly #queue = new Queue();
  /** Documents of different sessions may have one id, and a session's last room may still be closing. */
  readonly #prefix = `${++rooms}/`;
  #standing: Omit<Standing, "documents"> | undefined;
  #catchingUp: Promise<Marks> | undefined;
  #hasEnded = false;
  #onSaved: (id: string) => void = () => {};

  constructor(session: string, stored: Documents, thread: AutomergeThread, occupant: Occupant) {
    this.#session = session;
    this.#stored = stored;
    this.#thread = thread;
    this.#occupant = occupant;
    this.#resident = new Resident(thread);
  }

  /** The session's version up to which this hub knows of every write. */
  get seen(): number {
    return this.#standing?.version ?? -1;
  }

  /** Learns what other hubs have written. */
  catchUp(): Promise<Marks> {
    this.#catchingUp ??= this.#turn(async () => {
      this.#catchingUp = undefined;
      const standing = await this.#stored.since(this.#session, this.seen);
      const { created = standing?.created } = this.#standing ?? {};
      if (!standing || standing.created !== created || standing.version < this.latest)
        throw new RespoolError("HUB_UNAVAILABLE", "The session was removed or restored at the hub.", "Connect again.");
      this.#standing = standing;
      this.latest = standing.version;
      for (const { id, heads, version } of standing.documents.splice(0)) {
        const known = this.#known.get(id);
        if (known && known.version >= version) continue;
        this.#known.set(id, { heads, version, loaded: known?.loaded ?? 0 });
        // An empty one too: a daemon here may hold a segment that another hub has only heard the name of.
        this.#onSaved(id);
      }
      return standing;
    });
    return this.#catchingUp;
  }

  onSaved(listener: (id: string) => void): void {
    this.#onSaved = listener;
  }

  list(): [id: string, heads: string][] {
    return [...this.#known].map(([id, { heads }]) => [id, heads ?? UNKNOWN]);
  }

  isListed(id: string): boolean {
    return this.#known.has(id);
  }

  /** The same as `list`, with no heads unknown. */
  async heads(): Promise<[id: string, heads: string][]> {
    const all: [string, string][] = [];
    for (const id of [...this.#known.keys()]) {
      const find = async (): Promise<string> => headsText(await this.#thread.call("heads", await this.#use(id)));
      all.push([id, this.#get(id).heads ?? (await this.#turn(find))]);
    }
    return all;
  }

  has(id: string, heads: string): Promise<boolean> {
    return this.#turn(async () => {
      if (!this.#known.has(id)) return false;
      return this.#get(id).heads === heads || this.#thread.call("has", await this.#use(id), headsIn(heads));
    });
  }

  async saved(id: string): Promise<Uint8Array> {
    const pieces = this.#known.has(id) ? await this.#stored.pieces(this.#session, id, 0) : [];
    return soundDocument(pieces.map(({ data }) => data)) ?? new Uint8Array();
  }

  offer(id: string, peer: Peer): Promise<void> {
    return this.#turn(() => offer(this.#thread, id, peer, () => this.#use(id)));
  }

  receive(id: string, peer: Peer, message: Uint8Array): Promise<string[]> {
    return this.#turn(async () => {
      const { syncs, readOnly } = peer;
      const key = await this.#use(id);
      const received = await this.#thread.call("receive", key, { state: syncs.get(id), readOnly }, message);
      this.#resident.noteHolding(key, peer, received.isHolding);
      if (received.refused) this.#occupant.refused(peer);
      const named = received.changed ? await this.#save(id, received.changed, peer) : [];
      syncs.set(id, received.state);
      return named;
    });
  }

  adopt(id: string, peer: Peer, data: Uint8Array): Promise<string[] | undefined> {
    return this.#turn(async () => {
      const saved = this.#get(id).heads === "" && (await this.#thread.call("check", new Uint8Array(data)));
      if (!saved) return undefined;
      this.#resident.close(this.#prefix + id);
      this.#get(id).loaded = this.#get(id).version;
      return this.#save(id, { piece: { id, heads: saved.heads, data, isWhole: true }, news: saved.news }, peer);
    });
  }

  /** Frees the memory that the documents take. */
  close(): Promise<void> {
    return this.#queue.run(() => this.#resident.trim(0));
  }

  /** The same, for good. Work for a peer that has gone would otherwise load documents that nothing frees. */
  end(): Promise<void> {
    return this.#queue.run(() => {
      this.#hasEnded = true;
      this.#resident.trim(0);
    });
  }

  /** After a failure, memory may be ahead of the database: forget it. */
  #turn<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue.run(async () => {
      try {
        if (this.#hasEnded) throw new Error("The room has closed.");
        const result = await work();
        this.#resident.trim();
        return result;
      } catch (error) {
        this.#resident.trim(0);
        throw error;
      }
    });
  }

  /** Gives the segments that were not known. */
  async #save(id: string, { piece, news }: Changed, peer?: Peer): Promise<string[]> {
    const [known, heads, started] = [this.#get(id), headsText(piece.heads), performance.now()];
    const segments = [...new Set(news.segments)].flatMap((one) => (one === null || this.#known.has(one) ? [] : one));
    const wants = news.ops.flatMap((text) => wantsOfOp(this.#session, text));
    const { version, wasCurrent, added, wanted } = await this.#stored.save(
      { session: this.#session, invite: peer?.invite ?? null },
      { ...piece, id, heads, seen: known.loaded, segments, wants },
    );
    this.#known.set(id, wasCurrent ? { heads, version, loaded: version } : { ...known, heads: null, version });
    // Another hub may have listed some first, and filled them since. Catching up tells.
    for (const segment of segments) this.#known.set(segment, { heads: "", version: 0, loaded: 0 });
    for (const segment of added) this.#get(segment).version = version;
    if (this.#standing?.version === version - 1) this.#standing.version = version;
    this.latest = version;
    this.#occupant.stored(peer, news.ops.length, wanted > 0, (performance.now() - started) / 1000);
    this.#onSaved(id);
    return segments;
  }

  /** Has a document in memory, with every piece that this hub knows of. Gives its key on the thread. */
  async #use(id: string): Promise<string> {
    const [key, known] = [this.#prefix + id, this.#get(id)];
    const isOpen = this.#resident.has(key);
    this.used = performance.now();
    if (isOpen && known.loaded >= known.version) return this.#resident.keep(key);

    const pieces = await this.#stored.pieces(this.#session, id, isOpen ? known.loaded : 0);
    const bytes = soundDocument(pieces.map(({ data }) => data));
    if (!bytes) throw damaged(id);
    if (!isOpen) await this.#thread.call("open", key, bytes, pieces.length);
    this.#resident.keep(key);
    const { heads, changed } = isOpen
      ? await this.#thread.call("absorb", key, bytes, pieces.length)
      : { heads: await this.#thread.call("heads", key), changed: undefined };
    const version = pieces.reduce((last, piece) => Math.max(last, piece.version), known.version);
    const row = { id, heads: headsText(heads), version };
    this.#known.set(id, { ...row, loaded: version });
    this.latest = Math.max(this.latest, version);
    // That spares the next room its loading.
    if (!isOpen && known.heads === null) this.#stored.noteHeads(this.#session, row).catch(() => {});
    if (changed) await this.#save(id, changed);
    else if (version > known.version) this.#onSaved(id);
    return key;
  }

  #get(id: string): Known {
    const known = this.#known.get(id);
    if (!known) throw new Error(`The document ${id} is not listed.`);
    return known;
  }
}

function damaged(id: string): RespoolError {
  const hint = "Restore the hub's database, or remove the session there and publish it again.";
  return new RespoolError("STORE_DAMAGED", `The hub's copy of the document ${id} is damaged.`, hint);
}
