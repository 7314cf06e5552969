import { join } from "node:path";
import { BROTLI, type Encoded, isList, LZ4, RAW } from "../object-codec.ts";
import { Aside, packsIn } from "./aside.ts";
import type { DiskMap } from "./ledger.ts";
import { attempt, contentsOf, recordsOf } from "./pack-records.ts";
import { offerList, type Rescue, sieveFor } from "./rescue.ts";

/** A list that a damaged one hides, and the `rows` that are whole but for their name or size. */
export async function fromOtherCopies(rescue: Rescue, rows: DiskMap<number>): Promise<void> {
  const { store, work } = rescue;
  const sieve = sieveFor(rescue);
  for (const hash of rescue.wanted()) {
    for (const copy of store.objects.packs.copies(hash)) {
      const encoded = attempt(copy);
      if (encoded && isList(encoded)) await offerList(rescue, encoded, hash);
    }
    await work.advance(0);
  }
  for (const [hash, rowid] of rows) {
    const row = store.database.get<Encoded>("SELECT encoding, size, data FROM objects WHERE rowid = ?", rowid);
    if (row && isList(row)) await offerList(rescue, row, hash);
    else if (row?.data instanceof Uint8Array) {
      for (const encoding of [RAW, LZ4, BROTLI])
        for (const content of contentsOf(encoding, Buffer.from(row.data))) sieve.put(content);
    }
    await work.advance(0);
  }
}

/** The packs that repairs have moved aside, and those that a crash seems to have left. */
export async function fromPacksAside(rescue: Rescue): Promise<void> {
  const { store, work } = rescue;
  const { packs } = store.objects;
  const sieve = sieveFor(rescue);
  const unnamed = packs.isLent ? [] : packsIn(packs.dir).filter((name) => !packs.names.includes(name));
  for (const path of [...new Aside(store.database.path).packs(), ...unnamed.map((name) => join(packs.dir, name))]) {
    for (const record of recordsOf(path)) {
      if ("content" in record) sieve.put(record.content);
      else if (record.claimed === undefined || rescue.wants(record.claimed))
        await offerList(rescue, record.list, record.claimed);
      await work.advance(0);
    }
  }
}
