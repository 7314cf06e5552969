import type { Hash } from "@respool/model";
import { CHUNKED, type Encoded, encode } from "../object-codec.ts";
import { type ObjectWriter, objectWriter, putObject, type Sink } from "../object-writer.ts";
import type { Store } from "../store.ts";
import type { Work } from "../work.ts";
import { lostPartsOf, sumOfList } from "./read-back.ts";

/** A search for lost objects, as a source sees it. Only what is wanted is stored, so nothing purged comes back. */
export interface Rescue {
  readonly store: Store;
  readonly work: Work;
  wanted(): Iterable<Hash>;
  wants(hash: Hash): boolean;
  /** Adds a page or a chunk of a wanted file. */
  wantPart(hash: Hash): void;
}

/** Stores whichever of the wanted objects it can find. It may be called again, once those have named more. */
export type Source = (rescue: Rescue) => Promise<void>;

/** Takes any content, and stores only the wanted objects and chunks in it. A list waits until its chunks are all there. */
export function sieveFor(rescue: Rescue): { put(content: Buffer): Hash; writer(): ObjectWriter } {
  const sink: Sink = {
    has: (hash) => !rescue.wants(hash),
    encode,
    keep: (hash, encoded) => encoded.encoding !== CHUNKED && rescue.store.objects.stage(hash, encoded),
  };
  return { put: (content) => putObject(sink, content), writer: () => objectWriter(sink) };
}

/** Stores a list of pages if it adds up to something wanted. If it is `claimed` to, the parts that it lacks are wanted too. */
export async function offerList(rescue: Rescue, list: Encoded, claimed?: Hash): Promise<void> {
  const { store, work } = rescue;
  const sum = await sumOfList(store.objects, list.data, work);
  if (sum && rescue.wants(sum.hash)) store.objects.stage(sum.hash, { ...list, size: sum.size });
  if (sum || claimed === undefined || !rescue.wants(claimed)) return;
  for await (const part of lostPartsOf(store.objects, claimed, work, list)) rescue.wantPart(part);
}
