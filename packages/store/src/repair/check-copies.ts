import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Hash } from "@respool/model";
import { type Encoded, isList } from "../object-codec.ts";
import { checked } from "../object-reader.ts";
import { PackReader } from "../packs/pack-reader.ts";
import { loanOf } from "../packs/packs.ts";
import type { Store } from "../store.ts";
import type { Work } from "../work.ts";
import { packsIn } from "./aside.ts";
import type { DiskMap, Ledger } from "./ledger.ts";
import { readsBack, sumOfList, unlessLost } from "./read-back.ts";

export interface PackFault {
  name: string;
  path: string;
  /** `cut` has no index at its end. `unnamed` is on disk, and no part of the store. */
  state: "missing" | "cut" | "index" | "records" | "unnamed";
  /** How many of its objects do not match their hashes. */
  damaged: number;
}

export interface Copies {
  /** How many were checked. */
  count: number;
  packs: PackFault[];
  /** The loose objects that do not match their hashes, with their row ids. */
  rows: DiskMap<number>;
  /** The objects that the store claims to have, and cannot give. */
  unreadable: DiskMap<true>;
}

/** Holds every copy of every object to its hash, and the packs on disk to those that the store names. */
export async function checkCopies(store: Store, ledger: Ledger, work: Work): Promise<Copies> {
  const { objects, database } = store;
  const { packs } = objects;
  const copies: Copies = { count: 0, packs: unnamedPacks(store), rows: ledger.map(), unreadable: ledger.map() };

  /** A list that does not add up is not to blame unless another does: it may only have lost a chunk. */
  const isDamaged = async (hash: Hash, copy: Encoded | undefined): Promise<boolean> => {
    copies.count++;
    await work.advance();
    if (copy && !isList(copy)) return false;
    const sum = copy && (await sumOfList(objects, copy.data, work));
    if (sum?.hash === hash && sum.size === copy?.size) return false;
    const isReadable = await readsBack(objects, hash, work);
    if (!isReadable) copies.unreadable.add(hash, true);
    return isReadable || !copy || sum !== undefined;
  };

  const unsound = new Set(packs.names.filter((name) => packs.check(name)));
  for (const name of packs.names) {
    const path = join(packs.dir, name);
    const reader = new PackReader({ dir: packs.dir, names: [name], prefix: "" });
    let damaged = 0;
    try {
      for (const hash of reader.packs.hashesIn(name))
        if (await isDamaged(hash, unlessLost(() => reader.sound(hash))?.encoded)) damaged++;
    } finally {
      reader.close();
    }
    const state = packs.file(name) ? (unsound.has(name) ? "index" : "records") : existsSync(path) ? "cut" : "missing";
    if (state !== "records" || damaged > 0) copies.packs.push({ name, path, state, damaged });
  }

  for (const { rowid, hash } of objects.looseRows()) {
    const row = database.get<Encoded>("SELECT encoding, size, data FROM objects WHERE rowid = ?", rowid);
    if (!row) continue;
    const copy = isList(row) || unlessLost(() => checked(hash, row)) ? row : undefined;
    if (await isDamaged(hash, copy)) copies.rows.add(hash, rowid);
  }
  return copies;
}

/** Those of a noted loan are being written, or are leftovers, which the next start deletes. */
function unnamedPacks({ objects: { packs }, database }: Store): PackFault[] {
  const [loans, named] = [new Set(database.column<string>("SELECT prefix FROM loans")), new Set(packs.names)];
  return packsIn(packs.dir)
    .filter((name) => !named.has(name) && !loans.has(loanOf(name)))
    .map((name) => ({ name, path: join(packs.dir, name), state: "unnamed", damaged: 0 }));
}
