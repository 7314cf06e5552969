import { createHash } from "node:crypto";
import { type Hash, LIMITS } from "@respool/model";
import { type Encoded, MAX_WHOLE_OBJECT, mostPartsOf, type ObjectStore, unpackHashes, type Work } from "@respool/store";

const HASH_BYTES = 32;

/** Whether a chunked object's list names parts that the store has, and that add up to its hash and size, within the limits. */
export async function addsUp(
  objects: ObjectStore,
  hash: Hash,
  { data, size }: Pick<Encoded, "data" | "size">,
  work: Work,
): Promise<boolean> {
  const partOf = (part: Hash): Buffer | undefined =>
    objects.has(part) && objects.size(part) <= MAX_WHOLE_OBJECT ? objects.get(part) : undefined;
  const sum = createHash("sha256");
  let [length, partsLeft] = [0, mostPartsOf(size) - data.length / HASH_BYTES];
  if (size > LIMITS.chunkedObject || partsLeft < 0) return false;
  for (const page of unpackHashes(data)) {
    const chunks = partOf(page);
    partsLeft -= (chunks?.length ?? 0) / HASH_BYTES;
    if (!chunks || partsLeft < 0) return false;
    for (const chunk of unpackHashes(chunks)) {
      const content = partOf(chunk);
      length += content?.length ?? Number.POSITIVE_INFINITY;
      if (!content || length > size) return false;
      sum.update(content);
      await work.advance(0);
    }
  }
  return length === size && sum.digest("hex") === hash;
}
