import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { type Hash, LIMITS } from "@respool/model";
import {
  CHUNKED,
  type Encoded,
  type Log,
  MAX_WHOLE_OBJECT,
  mostPartsOf,
  type Store,
  unpackHashes,
  Work,
} from "@respool/store";
import type { Intake } from "../intake.ts";
import { ASKED_AT_ONCE, REPLY_BYTES } from "../limits.ts";
import type { Link } from "../link.ts";
import { soundObject } from "../sound-bytes.ts";
import { BadObject, contentOf } from "./checks.ts";
import { inHashOrder } from "./hash-order.ts";
import { type Keeper, LooseKeeper, PackKeeper } from "./keepers.ts";
import { askInLanes } from "./lanes.ts";

/** This many objects are worth a pack. */
const BULK = 2000;
const HASH_BYTES = 32;

/** The first few of `hashes`, as the store keeps them, so that neither side compresses anything again. */
export async function objectsToSend(
  { objects }: Store,
  { holdings }: Log,
  hashes: readonly Hash[],
): Promise<(Encoded | null)[]> {
  // Requests that came together would otherwise all be served in one turn of the event loop.
  await setImmediate();
  const work = new Work();
  const found: (Encoded | null)[] = [];
  let bytes = 0;
  for (const hash of hashes) {
    const encoded = holdings.has(hash) && objects.has(hash) ? soundObject(objects, hash) : null;
    found.push(encoded);
    bytes += encoded?.data.length ?? 0;
    if (bytes >= REPLY_BYTES) break;
    await work.advance();
  }
  return found;
}

/** Fetches objects from one daemon. Each is checked as it comes, and a cut transfer goes on where it stopped. */
export class Download {
  /** How many objects have been added to the session. */
  added = 0;
  replies = 0;
  readonly #store: Store;
  readonly #log: Log;
  readonly #intake: Intake;
  readonly #link: Link;
  readonly #work: Work;

  constructor(store: Store, log: Log, intake: Intake, link: Link, work: Work) {
    this.#store = store;
    this.#log = log;
    this.#intake = intake;
    this.#link = link;
    this.#work = work;
  }

  /** Gets whichever of `hashes` the session lacks and the peer has. Throws `BadObject` if it sends anything else. */
  fetch(hashes: Iterable<Hash>): Promise<void> {
    const { uses } = this.#store.objects;
    // Nothing names an object until it is among the holdings, so gc must spare it meanwhile.
    uses.begin(this);
    return this.#fetch(hashes).finally(() => uses.end(this));
  }

  async #fetch(hashes: Iterable<Hash>): Promise<void> {
    const { absences } = this.#store.objects;
    const wanted = absences.isEmpty ? hashes : [...hashes].filter((hash) => !absences.isPurged(hash));
    for (const [hash, list] of await this.#fetchWhole(wanted)) {
      let partsLeft = mostPartsOf(list.size) - list.data.length / HASH_BYTES;
      if (partsLeft < 0) throw new BadObject(hash);
      const pages = unpackHashes(list.data);
      if (!(await this.#fetchParts(hash, pages))) continue;
      for (const page of pages) partsLeft -= this.#store.objects.size(page) / HASH_BYTES;
      if (partsLeft < 0) throw new BadObject(hash);
      const chunks = (): Generator<Hash> => this.#chunksOf(pages);
      if (!(await this.#fetchParts(hash, { [Symbol.iterator]: chunks }))) continue;
      await this.#checkWhole(hash, list.size, chunks());
      if (!this.#store.objects.hasIntact(hash)) this.#store.objects.stage(hash, list);
      await this.#hold([hash]);
    }
  }

  /** Keeps the objects that come whole, and gives the lists of those that come in chunks. */
  async #fetchWhole(hashes: Iterable<Hash>): Promise<Map<Hash, Encoded>> {
    const { objects } = this.#store;
    // A purge takes chunks out of the store before it takes them off the holdings.
    const isLacking = (hash: Hash): boolean => !(this.#log.holdings.has(hash) && objects.has(hash));
    const lacking = await inHashOrder(hashes, isLacking, this.#work);
    if (lacking.length < BULK) return this.#fetchInto(new LooseKeeper(this.#store), lacking);
    return this.#store.objects.lend((list) => {
      const keeper = new PackKeeper(this.#store, list);
      return this.#fetchInto(keeper, lacking).finally(() => keeper.abandon());
    });
  }

  async #fetchInto(keeper: Keeper, lacking: Hash[]): Promise<Map<Hash, Encoded>> {
    const lists = new Map<Hash, Encoded>();
    await askInLanes(this.#link, lacking, (objects) => this.#take(keeper, objects, lists));
    await this.#hold(await keeper.flush(true));
    return lists;
  }

  async #take(keeper: Keeper, objects: [Hash, Encoded | null][], lists: Map<Hash, Encoded>): Promise<void> {
    this.replies++;
    for (const [hash, encoded] of objects) {
      if (encoded?.encoding === CHUNKED && encoded.size <= LIMITS.chunkedObject) lists.set(hash, encoded);
      else if (encoded) keeper.add(hash, encoded, contentOf(hash, encoded));
      await this.#work.advance(encoded ? 1 : 0, encoded?.data.length ?? 0);
    }
    await this.#hold(await keeper.flush(false));
  }

  /** Whether all of `parts` are now held. Parts are never chunked themselves. */
  async #fetchParts(hash: Hash, parts: Iterable<Hash>): Promise<boolean> {
    if ((await this.#fetchWhole(parts)).size > 0) throw new BadObject(hash);
    for (const part of parts) {
      if (!this.#log.holdings.has(part)) return false;
      if (this.#store.objects.size(part) > MAX_WHOLE_OBJECT) throw new BadObject(hash);
      await this.#work.advance(0);
    }
    return true;
  }

  *#chunksOf(pages: Hash[]): Generator<Hash> {
    for (const page of pages) yield* unpackHashes(this.#store.objects.get(page));
  }

  async #checkWhole(hash: Hash, size: number, chunks: Iterable<Hash>): Promise<void> {
    const whole = createHash("sha256");
    let left = size;
    for (const chunk of chunks) {
      const content = this.#store.objects.get(chunk);
      left -= content.length;
      if (left < 0) break;
      whole.update(content);
      await this.#work.advance(0);
    }
    if (left !== 0 || whole.digest("hex") !== hash) throw new BadObject(hash);
  }

  /** No op names these yet, so they need not be durable until the commit of one that does. */
  async #hold(hashes: Hash[]): Promise<void> {
    for (let at = 0; at < hashes.length; at += ASKED_AT_ONCE) {
      const batch = hashes.slice(at, at + ASKED_AT_ONCE);
      this.#store.transaction(() => {
        for (const hash of batch) this.#log.holdings.add(hash);
      }, false);
      this.#intake.hasNewObjects = true;
      this.added += batch.length;
      await this.#work.advance(0);
    }
  }
}
