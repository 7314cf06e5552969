import { randomBytes } from "node:crypto";
import type { Hash } from "@respool/model";
import { CHUNKED, checked, type Encoded, unpackHashes } from "@respool/store";
import { Outage } from "./outage.ts";
import type { Packs } from "./packs.ts";
import { ROW_BYTES, type Sessions, type Writer } from "./sessions.ts";
import { rows, type Sql, type Steps } from "./sql.ts";
import { addLosses, addWants, removeWants, type Want, wantsUpTo } from "./wanted.ts";

/** Objects of one pack that lie closer than this are read together. */
const GAP = 64 * 1024;
/** A request that waits behind hundreds of others for a connection would time out, as if the store were away. */
const READS_AT_ONCE = 8;

/** Where an object's bytes are. */
export interface Place extends Omit<Encoded, "data"> {
  hash: Hash;
  pack: string;
  start: number;
  length: number;
}

/** Objects that have been checked, with the wants that they end, and those that they lead to. */
export interface Delivery {
  objects: Map<Hash, Encoded>;
  met: Want[];
  wants: Want[];
}

/** Each session's objects. None is shared between sessions, so naming a hash never reaches another's content. */
export class Objects {
  /** Called with how many of a session's objects have turned out to be unreadable, once they are wanted again. */
  onLost: (session: string, count: number) => void = () => {};
  readonly #sql: Sql;
  readonly #sessions: Sessions;
  readonly #packs: Packs;

  constructor(sql: Sql, sessions: Sessions, packs: Packs) {
    this.#sql = sql;
    this.#sessions = sessions;
    this.#packs = packs;
  }

  wanted(session: string, version: number, limit: number): Promise<Want[]> {
    return wantsUpTo(this.#sql, session, version, limit);
  }

  async find(session: string, hashes: readonly Hash[]): Promise<Map<Hash, Place>> {
    if (hashes.length === 0) return new Map();
    const sql =
      "SELECT hash, encoding, size, pack, start, length FROM hub_objects WHERE session = $1 AND hash = ANY($2)";
    return new Map((await this.#sql.read<Place>(sql, session, hashes)).map((place) => [place.hash, place]));
  }

  /** Reads objects. One that is missing from its pack, or damaged, is left out, and is wanted again. */
  async read(session: string, places: Iterable<Place>): Promise<Map<Hash, Encoded>> {
    const found = new Map<Hash, Encoded>();
    const lost: Place[] = [];
    const readRun = async ({ pack, start, end, members }: Run): Promise<void> => {
      const bytes = end > start ? await this.#packs.read(session, pack, start, end - start) : new Uint8Array();
      for (const place of members) {
        const { hash, encoding, size, start: at, length } = place;
        const data = bytes?.subarray(at - start, at - start + length);
        const encoded = data?.length === length && { encoding, size, data };
        if (encoded && (encoding === CHUNKED ? await this.#hasPages(session, data) : isSound(hash, encoded)))
          found.set(hash, encoded);
        else lost.push(place);
      }
    };
    for (const runs = runsOf(places); runs.length > 0; ) await Promise.all(runs.splice(0, READS_AT_ONCE).map(readRun));
    if (lost.length > 0) await this.#wantAgain(session, lost);
    return found;
  }

  /** Stores a delivery durably. The pack comes first, so no row ever names bytes that are not there. */
  async put(writer: Writer, delivery: Delivery): Promise<void> {
    const { session } = writer;
    const pack = randomBytes(16).toString("hex");
    const sorted = [...delivery.objects].sort(([a], [b]) => (a < b ? -1 : 1));
    const bytes = Buffer.concat(sorted.map(([, { data }]) => data));
    if (bytes.length > 0) {
      // What replaces a lost object takes only the room of that one.
      if (!delivery.met.some(([, role]) => role === "lost")) await this.#sessions.requireRoom(session, bytes.length);
      await this.#packs.put(session, pack, bytes);
    }
    const discard = async (): Promise<void> => {
      if (bytes.length > 0) await this.#packs.remove(session, pack).catch(() => {});
    };
    function* list(version: number): Steps<[boolean, number]> {
      const freed = yield* settleWants(session, delivery);
      const listed = yield* listObjects(session, pack, sorted);
      const added = yield* addWants(session, delivery.wants, 0);
      yield ["UPDATE hub_sessions SET stocked = $2 WHERE id = $1", session, version];
      return [listed > 0, ROW_BYTES * (listed + added) - freed - (listed > 0 ? 0 : bytes.length)];
    }
    const isNamed = await this.#sessions.write(writer, bytes.length, list).catch(async (error: unknown) => {
      // After an outage the commit may have been made after all.
      if (!(error instanceof Outage)) await discard();
      throw error;
    });
    // Several daemons may send the same objects at once, as they all do after a restore.
    if (!isNamed) await discard();
  }

  /** A list of pages has no hash of its own. But it is stored after them, and damage names pages that are not there. */
  async #hasPages(session: string, list: Uint8Array): Promise<boolean> {
    const pages = [...new Set(unpackHashes(list))];
    return (await this.find(session, pages)).size === pages.length;
  }

  async #wantAgain(session: string, lost: readonly Place[]): Promise<void> {
    const [hashes, packs] = [lost.map(({ hash }) => hash), lost.map(({ pack }) => pack)];
    const count = await this.#sql.write(addLosses(session, hashes, packs));
    if (count === 0) return;
    this.#sql.notify(session);
    this.onLost(session, count);
  }
}

/** Ends the wants that a delivery meets, and unlists the lost objects that it replaces. Gives the size that this frees. */
function* settleWants(session: string, { objects, met }: Delivery): Steps<number> {
  const whole = [...objects.keys()].flatMap((hash): Want[] => [
    [hash, "content"],
    [hash, "lost"],
  ]);
  const removed = yield* removeWants(session, [...met, ...whole]);
  const replaced = removed.flatMap(([hash, role]) => (role === "lost" && objects.has(hash) ? hash : []));
  // The want of a lost object takes no room, so that a session at its quota can be mended too.
  const freed = ROW_BYTES * removed.filter(([, role]) => role !== "lost").length;
  if (replaced.length === 0) return freed;
  const sql = "DELETE FROM hub_objects WHERE session = $1 AND hash = ANY($2) RETURNING length";
  return (yield* rows<{ length: number }>(sql, session, replaced)).reduce(
    (sum, { length }) => sum + ROW_BYTES + length,
    freed,
  );
}

/** Lists a pack's objects, but for those that the session has. Gives how many that were. */
function* listObjects(session: string, pack: string, objects: readonly [Hash, Encoded][]): Steps<number> {
  let end = 0;
  const places = objects.map(([hash, { encoding, size, data }]) => {
    end += data.length;
    return [hash, encoding, size, end - data.length, data.length];
  });
  const listed = yield* rows(
    `INSERT INTO hub_objects SELECT $1, value->>0, CAST(value->>1 AS INTEGER), CAST(value->>2 AS BIGINT), $3,
      CAST(value->>3 AS INTEGER), CAST(value->>4 AS INTEGER) FROM json_array_elements($2) WHERE true
    ON CONFLICT DO NOTHING RETURNING 1`,
    ...[session, JSON.stringify(places), pack],
  );
  return listed.length;
}

interface Run {
  pack: string;
  start: number;
  end: number;
  members: Place[];
}

function runsOf(places: Iterable<Place>): Run[] {
  const runs: Run[] = [];
  for (const place of [...places].sort((a, b) => (a.pack === b.pack ? a.start - b.start : a.pack < b.pack ? -1 : 1))) {
    const { pack, start, length } = place;
    const last = runs.at(-1);
    if (last?.pack === pack && start <= last.end + GAP) {
      last.end = Math.max(last.end, start + length);
      last.members.push(place);
    } else runs.push({ pack, start, end: start + length, members: [place] });
  }
  return runs;
}

function isSound(hash: Hash, encoded: Encoded): boolean {
  try {
    return checked(hash, encoded) !== undefined;
  } catch {
    return false;
  }
}
