import { hash } from "node:crypto";
import { RespoolError } from "./errors.ts";

/** Lower-case hex SHA-256. */
export type Hash = string;

export const HASH_PATTERN = /^[0-9a-f]{64}$/;

export function hashOf(content: Uint8Array | string): Hash {
  return hash("sha256", content, "hex");
}

/** Content stored by hash: file bytes, tree nodes and large op bodies. */
export interface Objects {
  has(hash: Hash): boolean;
  /** Throws `OBJECT_MISSING` rather than let a missing object pass for missing content. */
  get(hash: Hash): Buffer;
  put(content: Buffer): Hash;
}

export class MissingObject extends RespoolError {
  readonly hash: Hash;

  constructor(hash: Hash, path?: string) {
    const what = path === undefined ? `Object ${hash}` : `The content of ${path} (object ${hash.slice(0, 12)})`;
    super("OBJECT_MISSING", `${what} is missing from the store.`, "Run `respool verify` to see what else is affected.");
    this.hash = hash;
  }
}

/** Objects held in memory, over an optional base that is only read. */
export class MemoryObjects implements Objects {
  readonly #contents = new Map<Hash, Buffer>();
  readonly #base: Objects | undefined;

  constructor(base?: Objects) {
    this.#base = base;
  }

  has(hash: Hash): boolean {
    return this.#contents.has(hash) || (this.#base?.has(hash) ?? false);
  }

  get(hash: Hash): Buffer {
    const content = this.#contents.get(hash) ?? this.#base?.get(hash);
    if (!content) throw new MissingObject(hash);
    return content;
  }

  put(content: Buffer): Hash {
    const hash = hashOf(content);
    if (!this.has(hash)) this.#contents.set(hash, content);
    return hash;
  }
}
