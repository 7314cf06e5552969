import { type Hash, RespoolError } from "@respool/model";
import { CHUNKED, type Encoded, unpackHashes } from "@respool/store";
import { ASKED_AT_ONCE, contentOf, REPLY_BYTES } from "@respool/sync/relay";
import type { Objects, Place } from "../storage/objects.ts";

/** The reply to a daemon's want: the first few of `hashes` as they are stored, with null for what the session lacks. */
export async function objectsToSend(objects: Objects, session: string, hashes: Hash[]): Promise<(Encoded | null)[]> {
  const places = await objects.find(session, hashes);
  let bytes = 0;
  const sent: Hash[] = [];
  for (const hash of hashes) {
    sent.push(hash);
    bytes += places.get(hash)?.length ?? 0;
    if (bytes >= REPLY_BYTES) break;
  }
  const found = await objects.read(session, new Set(sent.flatMap((hash) => places.get(hash) ?? [])));
  return sent.map((hash) => found.get(hash) ?? null);
}

/** An object's content, a piece at a time. */
export async function* contentAt(objects: Objects, session: string, place: Place): AsyncGenerator<Buffer> {
  async function* encodedOf(hashes: Hash[]): AsyncGenerator<[Hash, Encoded]> {
    while (hashes.length > 0) {
      const sent = await objectsToSend(objects, session, hashes.slice(0, ASKED_AT_ONCE));
      for (const [at, hash] of hashes.splice(0, sent.length).entries()) yield [hash, sent[at] ?? lost(hash)];
    }
  }
  const whole = (await objects.read(session, [place])).get(place.hash) ?? lost(place.hash);
  if (whole.encoding !== CHUNKED) return yield contentOf(place.hash, whole);
  for await (const page of encodedOf(unpackHashes(whole.data)))
    for await (const chunk of encodedOf(unpackHashes(contentOf(...page)))) yield contentOf(...chunk);
}

function lost(hash: Hash): never {
  const hint = "The hub gets it again from the next daemon that syncs and has it.";
  throw new RespoolError("OBJECT_MISSING", `The hub has lost object ${hash}.`, hint);
}
