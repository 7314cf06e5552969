import type { Hash } from "@respool/model";
import { checked, type Encoded, MAX_WHOLE_OBJECT } from "@respool/store";

export class BadObject extends Error {
  constructor(hash: Hash, options?: ErrorOptions) {
    super(`it sent content that does not match the hash ${hash}`, options);
  }
}

/** The content of an object that a peer has sent whole. */
export function contentOf(hash: Hash, encoded: Encoded): Buffer {
  try {
    if (encoded.size > MAX_WHOLE_OBJECT || encoded.data.length > MAX_WHOLE_OBJECT)
      throw new RangeError("too large to come whole");
    return checked(hash, encoded);
  } catch (cause) {
    throw new BadObject(hash, { cause });
  }
}
