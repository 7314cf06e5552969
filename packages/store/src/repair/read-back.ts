import { createHash } from "node:crypto";
import type { Hash } from "@respool/model";
import { isList, unpackHashes } from "../object-codec.ts";
import { isLoss } from "../object-reader.ts";
import type { ObjectStore } from "../object-store.ts";
import { MAX_WHOLE_OBJECT } from "../object-writer.ts";
import type { Work } from "../work.ts";

/** What `read` gives, or `undefined` if it meets something that is missing or damaged. */
export function unlessLost<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isLoss(error)) return undefined;
    throw error;
  }
}

/** The hash and size of the content that a list of pages stands for, if all its parts can be read. */
export async function sumOfList(
  objects: ObjectStore,
  list: Uint8Array,
  work: Work,
): Promise<{ hash: Hash; size: number } | undefined> {
  const whole = createHash("sha256");
  let size = 0;
  for (const page of unpackHashes(list)) {
    const chunks = partOf(objects, page);
    if (!chunks) return undefined;
    for (const chunk of unpackHashes(chunks)) {
      const content = partOf(objects, chunk);
      if (!content) return undefined;
      whole.update(content);
      size += content.length;
      await work.advance(0);
    }
  }
  return { hash: whole.digest("hex"), size };
}

/** Whether a reader would get all of an object. Unlike `isIntact`, it gives other work its turns. */
export async function readsBack(objects: ObjectStore, hash: Hash, work: Work): Promise<boolean> {
  const sound = unlessLost(() => objects.sound(hash));
  if (!sound || sound.content) return sound !== undefined;
  const sum = await sumOfList(objects, sound.encoded.data, work);
  return sum?.hash === hash && sum.size === sound.encoded.size;
}

/** The pages and chunks of a list that cannot be read. Without `list`, those of the store's own list for `hash`. */
export async function* lostPartsOf(
  objects: ObjectStore,
  hash: Hash,
  work: Work,
  list = unlessLost(() => objects.sound(hash))?.encoded,
): AsyncGenerator<Hash> {
  for (const page of list && isList(list) ? unpackHashes(list.data) : []) {
    const chunks = partOf(objects, page);
    if (!chunks) yield page;
    for (const chunk of chunks ? unpackHashes(chunks) : []) {
      if (!partOf(objects, chunk)) yield chunk;
      await work.advance(0);
    }
  }
}

/** A part is never a list itself. */
function partOf(objects: ObjectStore, hash: Hash): Buffer | undefined {
  const content = unlessLost(() => objects.sound(hash))?.content;
  return content && content.length <= MAX_WHOLE_OBJECT ? content : undefined;
}
