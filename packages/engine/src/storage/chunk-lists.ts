import { createHash } from "node:crypto";
import type { Hash } from "@respool/model";
import { type Encoded, MAX_WHOLE_OBJECT, type ObjectStore, unpackHashes, type Work } from "@respool/store";

/** Whether a chunked object's list names parts that the store has, and that add up to its hash and size. */
export async function addsUp(
  objects: ObjectStore,
  hash: Hash,
  { data, size }: Pick<Encoded, "data" | "size">,
  work: Work,
): Promise<boolean> {
  const partOf = (part: Hash): Buffer | undefined =>
    objects.has(part) && objects.size(part) <= MAX_WHOLE_OBJECT ? objects.get(part) : undefined;
  const sum = createHash("sha256");
  let length = 0;
  for (const page of unpackHashes(data)) {
    const chunks = partOf(page);
    if (!chunks) return false;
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
