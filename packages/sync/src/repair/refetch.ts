import type { Hash } from "@respool/model";
import { CHUNKED, checked, type Encoded, MAX_WHOLE_OBJECT, mostPartsOf } from "@respool/store";
import { lostPartsOf, offerList, type Rescue, unlessLost } from "@respool/store/repair";
import { ASKED_AT_ONCE } from "../limits.ts";
import type { Peer } from "../peer.ts";
import type { PeerSearch } from "./peer-search.ts";

/** Asks a peer for objects that the session has held before. Nothing is stored unless it matches the hash asked for. */
export async function refetch(search: PeerSearch, peer: Peer, rescue: Rescue, hashes: Iterable<Hash>): Promise<void> {
  const { objects } = rescue.store;
  const { work } = rescue;

  /** Stores what comes whole, and gives the lists. */
  async function* ask(all: Iterable<Hash> | AsyncIterable<Hash>): AsyncGenerator<[Hash, Encoded]> {
    for await (const wanted of batchesOf(all)) {
      while (wanted.length > 0) {
        const reply = await search.ask(peer, peer.link.request({ type: "respool.want", id: 0, hashes: wanted }));
        if (!reply) return;
        for (const [index, hash] of wanted.splice(0, reply.objects.length).entries()) {
          const encoded = reply.objects[index];
          if (encoded?.encoding === CHUNKED) yield [hash, encoded];
          else if (encoded && isSound(hash, encoded) && !objects.absences.isPurged(hash)) objects.stage(hash, encoded);
          await work.advance(encoded ? 1 : 0, encoded?.data.length ?? 0);
        }
      }
    }
  }

  for await (const [hash, list] of ask(hashes)) {
    // Its pages, and then the chunks that those name.
    for (let level = 0; level < 2; level++)
      for await (const _ of ask(atMost(mostPartsOf(list.size), lostPartsOf(objects, hash, work, list))));
    await offerList(rescue, list);
  }
}

function isSound(hash: Hash, encoded: Encoded): boolean {
  const isSmall = Math.max(encoded.size, encoded.data.length) <= MAX_WHOLE_OBJECT;
  return isSmall && unlessLost(() => checked(hash, encoded)) !== undefined;
}

async function* batchesOf(hashes: Iterable<Hash> | AsyncIterable<Hash>): AsyncGenerator<Hash[]> {
  let batch: Hash[] = [];
  for await (const hash of hashes) {
    if (hash.length !== 64 || batch.push(hash) < ASKED_AT_ONCE) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

async function* atMost<T>(count: number, items: AsyncIterable<T>): AsyncGenerator<T> {
  let left = count;
  for await (const item of items) {
    if (left-- <= 0) return;
    yield item;
  }
}
