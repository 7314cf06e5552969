import { randomBytes } from "node:crypto";
import type { Hash } from "@respool/model";
import { CHUNKED, checked, type Encoded } from "@respool/store";
import { Outage } from "./outage.ts";
import type { Packs } from "./packs.ts";
import { ROW_BYTES, type Sessions, type Writer } from "./sessions.ts";
import { rows, type Sql, type Steps } from "./sql.ts";
import { addWants, removeWants, type Want, wantsUpTo } from "./wanted.ts";

/** Objects of one pack that lie closer than this are read together. */
const GAP = 64 * 1024;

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
    const lost: Want[] = [];
    const readRun = async ({ pack, start, end, members }: Run): Promise<void> => {
      const bytes = end > start ? await this.#packs.read(session, pack, start, end - start) : new Uint8Array();
      for (const { hash, encoding, size, start: at, length } of members) {
        const data = bytes?.subarray(at - start, at - start + length);
        if (data?.length === length && isSound(hash, { encoding, size, data }))
          found.set(hash, { encoding, size, data });
        else lost.push([hash, "lost"]);
      }
    };
    await Promise.all(runsOf(places).map(readRun));
    const count = lost.length > 0 ? await this.#sql.write(addWants(session, lost, 0)) : 0;
    if (count > 0) this.onLost(session, count);
    return found;
  }

  /** Stores a delivery durably. The pack comes first, so no row ever names bytes that are not there. */
  async put(writer: Writer, { objects, met, wants }: Delivery): Promise<void> {
    const { session } = writer;
    const pack = randomBytes(16).toString("hex");
    const sorted = [...objects].sort(([a], [b]) => (a < b ? -1 : 1));
    const bytes = Buffer.concat(sorted.map(([, { data }]) => data));
    if (bytes.length > 0) {
      await this.#sessions.requireRoom(session, bytes.length);
      await this.#packs.put(session, pack, bytes);
    }
    let end = 0;
    const places = sorted.map(([hash, { encoding, size, data }]) => {
      end += data.length;
      return [hash, encoding, size, end - data.length, data.length];
    });
    const whole = sorted.flatMap(([hash]): Want[] => [
      [hash, "content"],
      [hash, "lost"],
    ]);
    function* list(version: number): Steps<[undefined, number]> {
      yield [
        `INSERT INTO hub_objects SELECT $1, value->>0, CAST(value->>1 AS INTEGER), CAST(value->>2 AS BIGINT), $3,
          CAST(value->>3 AS INTEGER), CAST(value->>4 AS INTEGER) FROM json_array_elements($2) WHERE true
        ON CONFLICT (session, hash) DO UPDATE SET encoding = excluded.encoding, size = excluded.size,
          pack = excluded.pack, start = excluded.start, length = excluded.length`,
        ...[session, JSON.stringify(places), pack],
      ];
      const removed = yield* removeWants(session, [...met, ...whole]);
      const added = yield* addWants(session, wants, 0);
      yield* rows("UPDATE hub_sessions SET stocked = $2 WHERE id = $1", session, version);
      return [undefined, ROW_BYTES * (places.length + added - removed)];
    }
    await this.#sessions.write(writer, bytes.length, list).catch(async (error: unknown) => {
      // After an outage the commit may have been made after all.
      if (!(error instanceof Outage) && bytes.length > 0) await this.#packs.remove(session, pack).catch(() => {});
      throw error;
    });
  }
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

/** A list of pages has no hash of its own. Whoever gets it checks the content that it leads to. */
function isSound(hash: Hash, encoded: Encoded): boolean {
  try {
    return encoded.encoding === CHUNKED || checked(hash, encoded) !== undefined;
  } catch {
    return false;
  }
}
