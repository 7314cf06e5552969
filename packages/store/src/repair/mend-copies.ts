import { existsSync, statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { type Hash, hashOf } from "@respool/model";
import { CHUNKED, type Encoded, isList } from "../object-codec.ts";
import { checked } from "../object-reader.ts";
import { PackReader } from "../packs/pack-reader.ts";
import { PackWriter } from "../packs/pack-writer.ts";
import type { Store } from "../store.ts";
import type { Work } from "../work.ts";
import { Aside } from "./aside.ts";
import type { PackFault } from "./check-copies.ts";
import type { DiskMap } from "./ledger.ts";
import { recordsOf } from "./pack-records.ts";
import { readsBack, sumOfList, unlessLost } from "./read-back.ts";

/**
 * Makes a pack part of the store again, or copies out what is sound in it and moves it aside. Says what it did.
 * Wherever it is cut short, the store has all that it had.
 */
export async function mendPack(store: Store, { name, path, state }: PackFault, work: Work): Promise<string> {
  const { objects, database } = store;
  const { packs } = objects;
  // A pack from before a purge would bring that content back, so it only serves as a source for what is lost.
  const mayHoldPurged = state === "unnamed" && database.get("SELECT 1 FROM absences WHERE why = 'purged' LIMIT 1");
  if (state === "unnamed" && !mayHoldPurged && hasSoundIndex(packs.dir, name)) {
    // It may be of a store.db that was moved away, and gc knows nothing of what that one needs.
    new Aside(database.path).copy(path);
    packs.adopt({ name, bytes: statSync(path).size, dense: 0 });
    store.transaction(() => {});
    return `The pack ${name} is part of the store again. \`gc\` will drop whatever in it no session needs, so the folder damaged has it too.`;
  }
  const copied = existsSync(path) && !mayHoldPurged ? await copyOut(store, name, path, work) : 0;
  while (packs.isLent) {
    work.throwIfCancelled();
    await delay(20);
  }
  store.fence.requireDown();
  packs.remove(new Set([name]));
  const kept = existsSync(path) ? new Aside(database.path).move(path) : undefined;
  store.transaction(() => database.run("DELETE FROM packs WHERE name = ? OR typeof(name) != 'text'", name));
  if (!kept) return `The store no longer looks for the pack ${name}. If you find it, put it back and repair again.`;
  return `${copied} objects were copied out of the pack ${name}, which is now ${kept}.`;
}

function hasSoundIndex(dir: string, name: string): boolean {
  const reader = new PackReader({ dir, names: [name], prefix: "" });
  try {
    return reader.packs.check(name) === undefined;
  } finally {
    reader.close();
  }
}

/** Content is named by what it hashes to now, so a damaged record only becomes an object that nothing needs. */
async function copyOut(store: Store, name: string, path: string, work: Work): Promise<number> {
  const { objects } = store;
  const lists: { list: Encoded; claimed?: Hash }[] = [];
  let count = 0;
  await objects.lend(async (lent) => {
    const writer = new PackWriter({ ...lent, names: lent.names.filter((other) => other !== name) });
    try {
      for (const record of recordsOf(path)) {
        if ("list" in record) lists.push(record);
        else if (objects.absences.isEmpty || !objects.absences.isPurged(hashOf(record.content))) {
          writer.put(record.content);
          count++;
        }
        await work.advance();
      }
    } catch (error) {
      writer.abandon();
      throw error;
    }
    const packed = await writer.finish();
    objects.adopt({ ...packed, loose: new Map() });
    // The old pack still has these, so `adopt` would pass them over.
    for (const [hash, encoded] of packed.loose) objects.stage(hash, encoded);
    store.transaction(() => {});
  });
  for (const { list, claimed } of lists) {
    const sum = await sumOfList(objects, list.data, work);
    // One that has lost a chunk is kept, since the chunk may yet be found. It must not hide another list.
    const hash = sum?.hash ?? (claimed && !hasOtherCopy(store, claimed, name) ? claimed : undefined);
    if (hash === undefined || objects.absences.isPurged(hash)) continue;
    if (hasOtherCopy(store, hash, name) && (await readsBack(objects, hash, work))) continue;
    objects.stage(hash, { encoding: CHUNKED, size: sum?.size ?? list.size, data: list.data });
    count++;
  }
  store.transaction(() => {});
  return count;
}

function hasOtherCopy({ objects }: Store, hash: Hash, besides: string): boolean {
  const { packs } = objects;
  return !!objects.looseCopy(hash) || packs.names.some((name) => name !== besides && packs.file(name)?.find(hash));
}

/** Moves aside the damaged rows that are not `needed`, or that a sound copy has made needless. Gives their number. */
export async function dropDamagedRows(
  store: Store,
  rows: DiskMap<number>,
  needed: (hash: Hash) => boolean,
  work: Work,
): Promise<number> {
  const { database } = store;
  const aside = new Aside(database.path);
  let count = 0;
  for (const [hash, rowid] of rows) {
    await work.advance(0);
    // A row that is written again gets a new id, unless it was the last.
    const sql =
      "SELECT encoding, size, CAST(data AS BLOB) AS data FROM objects WHERE rowid = ? AND lower(hex(hash)) = ?";
    const row = database.get<Encoded>(sql, rowid, hash);
    if (!row || needed(hash) || (await isSound(store, hash, row, work))) continue;
    if (!store.objects.absences.isPurged(hash)) aside.write(`${hash.slice(0, 64)}.object`, row.data ?? "");
    const same = "DELETE FROM objects WHERE rowid = ? AND encoding IS ? AND size IS ? AND CAST(data AS BLOB) IS ?";
    store.transaction(() => database.run(same, rowid, row.encoding, row.size, row.data));
    count++;
  }
  return count;
}

async function isSound({ objects }: Store, hash: Hash, row: Encoded, work: Work): Promise<boolean> {
  if (!isList(row)) return unlessLost(() => checked(hash, row)) !== undefined;
  const sum = await sumOfList(objects, row.data, work);
  return sum?.hash === hash && sum.size === row.size;
}
