import { createHash } from "node:crypto";
import {
  type Absence,
  type Hash,
  hashOf,
  LIMITS,
  MissingObject,
  messageOf,
  REPAIR_HINT,
  RespoolError,
  sized,
  systemCode,
} from "@respool/model";
import { decode, type Encoded, isList, unpackHashes } from "./object-codec.ts";

/** Reads one stored copy of an object. */
export type Copy = () => Encoded;

/** A copy that matches its hash. A chunked one is unchecked, and has no `content`. */
export interface Sound {
  encoded: Encoded;
  content?: Buffer;
}

/** Reads objects, wherever they are kept. Every read is checked against its hash. */
export abstract class ObjectReader {
  /** An object is stored twice if two threads wrote it, or if one copy was found damaged. */
  protected abstract copies(hash: Hash): Iterable<Copy>;

  absence(_: Hash): Absence | undefined {
    return undefined;
  }

  get(hash: Hash): Buffer {
    const { encoded, content } = this.sound(hash);
    // A peer's entry may understate the size of its file, and a few repeated chunks can make gigabytes.
    if (encoded.size > LIMITS.opBody) {
      const message = `Object ${hash} is ${sized(encoded.size)}, which is too large to read whole.`;
      throw new RespoolError("TOO_LARGE", message, "`respool materialize` writes files of any size.");
    }
    return content ?? Buffer.concat([...this.chunks(hash, encoded)]);
  }

  *stream(hash: Hash): Generator<Buffer> {
    const { encoded, content } = this.sound(hash);
    if (content) {
      yield content;
      return;
    }
    yield* this.chunks(hash, encoded);
  }

  protected *chunks(hash: Hash, list: Encoded): Generator<Buffer> {
    const whole = createHash("sha256");
    for (const page of unpackHashes(list.data)) {
      for (const chunk of unpackHashes(this.get(page))) {
        const content = this.get(chunk);
        whole.update(content);
        yield content;
      }
    }
    if (whole.digest("hex") !== hash) throw damaged(hash);
  }

  /** Whether the whole object can be read back. */
  isIntact(hash: Hash): boolean {
    try {
      for (const _ of this.stream(hash));
      return true;
    } catch (error) {
      if (isLoss(error)) return false;
      throw error;
    }
  }

  sound(hash: Hash): Sound {
    let failure: unknown;
    for (const copy of this.copies(hash)) {
      try {
        const encoded = copy();
        return isList(encoded) ? { encoded } : { encoded, content: checked(hash, encoded) };
      } catch (error) {
        failure = readFailure(hash, error);
      }
    }
    throw failure ?? new MissingObject(hash, undefined, this.absence(hash));
  }
}

/** A copy that cannot be decoded is damaged. One that the system would not let be read may well be sound. */
export function readFailure(hash: Hash, error: unknown): unknown {
  if (error instanceof RespoolError) return error;
  return error instanceof Error && "syscall" in error ? unreadable(`Object ${hash}`, error) : damaged(hash, error);
}

/** Reading a pack has failed. An I/O error counts as damage, so that other copies are used, but is never remembered. */
export function unreadable(what: string, cause: unknown): RespoolError {
  const message = `${what} cannot be read: ${messageOf(cause)}.`;
  return (systemCode(cause) ?? "EIO") === "EIO"
    ? new RespoolError("STORE_DAMAGED", message, REPAIR_HINT, { cause })
    : new RespoolError("STORE_FAILED", message, "Remove the cause, then try again.", { cause });
}

/** For a writer: content that the store may or may not have is written again. */
export function isSurely(has: () => boolean): boolean {
  try {
    return has();
  } catch (error) {
    if (isLoss(error)) return false;
    throw error;
  }
}

/** Whether an error says that an object is missing, on purpose or not, or damaged. */
export function isLoss(error: unknown): error is RespoolError {
  return error instanceof MissingObject || (error instanceof RespoolError && error.code === "STORE_DAMAGED");
}

/** Decodes an object that is not chunked, and holds it to its hash. */
export function checked(hash: Hash, encoded: Encoded): Buffer {
  let content: Buffer;
  try {
    content = decode(encoded);
  } catch (cause) {
    throw damaged(hash, cause);
  }
  if (content.length !== encoded.size || hashOf(content) !== hash) throw damaged(hash);
  return content;
}

export function damaged(hash: Hash, cause?: unknown): RespoolError {
  return new RespoolError("STORE_DAMAGED", `Object ${hash} does not match its hash.`, REPAIR_HINT, {
    cause,
    subject: hash,
  });
}
