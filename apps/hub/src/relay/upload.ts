import { createHash } from "node:crypto";
import { type Hash, LIMITS } from "@respool/model";
import { CHUNKED, type Encoded, mostPartsOf, unpackHashes } from "@respool/store";
import { ASKED_AT_ONCE, askInLanes, BadObject, contentOf, type Link } from "@respool/sync/relay";
import type { Delivery, Objects } from "../storage/objects.ts";
import type { Writer } from "../storage/sessions.ts";
import type { Want } from "../storage/wanted.ts";
import { namesMore, wantsOfObject } from "./needs.ts";

const WANTS_AT_ONCE = 4096;
/** A pack is stored once it has this much, so a cut upload loses no more. */
const PACK_BYTES = 2 * 1024 * 1024;

/** Gets from one daemon the objects that a session wants. Each is checked as a daemon would, since it is passed on. */
export class Upload {
  readonly #objects: Objects;
  readonly #writer: Writer;
  readonly #link: Link;
  readonly #stored: (bytes: number) => void;
  #delivery: Delivery = { objects: new Map(), met: [], wants: [] };
  #bytes = 0;

  constructor(objects: Objects, writer: Writer, link: Link, stored: (bytes: number) => void) {
    this.#objects = objects;
    this.#writer = writer;
    this.#link = link;
    this.#stored = stored;
  }

  /** Resolves once all that the ops up to `version` need is durable, but for what the daemon lacks. */
  async run(version: number): Promise<void> {
    const lacking = new Set<Hash>();
    while (!this.#link.isClosed) {
      // One reading has them all, or enough to go on with. Another hub may add wants on either side of a cursor.
      const wanted = await this.#objects.wanted(this.#writer.session, version, 5 * lacking.size + WANTS_AT_ONCE);
      const open = new Map<Hash, Want[]>();
      for (const want of wanted) if (!lacking.has(want[0])) open.set(want[0], [...(open.get(want[0]) ?? []), want]);
      if (open.size === 0) break;
      await this.#meet(open);
      await this.#flush();
      for (const hash of open.keys()) lacking.add(hash);
    }
  }

  /** Leaves in `open` what it could not get. */
  async #meet(open: Map<Hash, Want[]>): Promise<void> {
    const lists = new Map<Hash, Encoded>();
    const met = (hash: Hash, content: Buffer): void => {
      for (const want of open.get(hash) ?? []) {
        this.#delivery.met.push(want);
        for (const next of wantsOfObject(want, content)) this.#delivery.wants.push(next);
      }
      open.delete(hash);
    };
    await this.#obtain([...open.keys()], (hash, encoded) => {
      if (encoded.encoding === CHUNKED) lists.set(hash, encoded);
      else met(hash, contentOf(hash, encoded));
    });
    for (const [hash, list] of lists) {
      const isRead = list.size <= LIMITS.opBody && open.get(hash)?.some(([, role]) => namesMore(role));
      const pieces: Buffer[] = [];
      if (!(await this.#obtainParts(hash, list, (piece) => isRead && pieces.push(piece)))) continue;
      met(hash, Buffer.concat(pieces));
      await this.#keep(hash, list);
    }
  }

  /** Whether all of a large object's pages and chunks are now kept. It sees the chunks in order. */
  async #obtainParts(hash: Hash, list: Encoded, see: (content: Buffer) => unknown): Promise<boolean> {
    const whole = createHash("sha256");
    let [partsLeft, bytesLeft] = [mostPartsOf(list.size), list.size];
    const partsIn = (data: Uint8Array): Hash[] => {
      const parts = unpackHashes(data);
      partsLeft -= parts.length;
      if (partsLeft < 0 || data.length % 32 !== 0 || list.size > LIMITS.chunkedObject) throw new BadObject(hash);
      return parts;
    };
    const contentsOf = async (parts: Hash[]): Promise<Buffer[] | undefined> => {
      const contents = new Map<Hash, Buffer>();
      // A part that is itself a list fails this check.
      await this.#obtain([...new Set(parts)], (part, encoded) => void contents.set(part, contentOf(part, encoded)));
      return parts.every((part) => contents.has(part)) ? parts.flatMap((part) => contents.get(part) ?? []) : undefined;
    };
    for (const page of partsIn(list.data)) {
      const [index] = (await contentsOf([page])) ?? [];
      if (!index) return false;
      for (const chunks = partsIn(index); chunks.length > 0; ) {
        const contents = await contentsOf(chunks.splice(0, ASKED_AT_ONCE));
        if (!contents) return false;
        for (const content of contents) {
          bytesLeft -= content.length;
          if (bytesLeft < 0) throw new BadObject(hash);
          whole.update(content);
          see(content);
        }
      }
    }
    if (bytesLeft !== 0 || whole.digest("hex") !== hash) throw new BadObject(hash);
    return true;
  }

  /** Hands over each object that the session has or the daemon gives. `take` must throw for one that is not sound. */
  async #obtain(hashes: Hash[], take: (hash: Hash, encoded: Encoded) => void): Promise<void> {
    const { session } = this.#writer;
    const rest = new Set(hashes);
    const takeAll = (objects: Iterable<[Hash, Encoded]>): void => {
      for (const [hash, encoded] of objects) if (rest.delete(hash)) take(hash, encoded);
    };
    takeAll(this.#delivery.objects);
    const places = [...(await this.#objects.find(session, [...rest])).values()];
    while (places.length > 0) takeAll(await this.#objects.read(session, places.splice(0, ASKED_AT_ONCE)));
    await askInLanes(this.#link, [...rest], async (objects) => {
      for (const [hash, encoded] of objects) {
        if (!encoded) continue;
        take(hash, encoded);
        if (encoded.encoding !== CHUNKED) await this.#keep(hash, encoded);
      }
    });
  }

  async #keep(hash: Hash, encoded: Encoded): Promise<void> {
    this.#delivery.objects.set(hash, encoded);
    this.#bytes += encoded.data.length;
    if (this.#bytes >= PACK_BYTES) await this.#flush();
  }

  async #flush(): Promise<void> {
    const [delivery, bytes] = [this.#delivery, this.#bytes];
    if (delivery.objects.size + delivery.met.length === 0) return;
    [this.#delivery, this.#bytes] = [{ objects: new Map(), met: [], wants: [] }, 0];
    await this.#objects.put(this.#writer, delivery);
    this.#stored(bytes);
  }
}
