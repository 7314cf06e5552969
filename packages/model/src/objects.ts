import { hash } from "node:crypto";
import { type ErrorCode, REPAIR_HINT, RespoolError } from "./errors.ts";
import { allowCommand } from "./shell-line.ts";

/** Lower-case hex SHA-256. */
export type Hash = string;

export const HASH_PATTERN = /^[0-9a-f]{64}$/;

export function hashOf(content: Uint8Array | string): Hash {
  return hash("sha256", content, "hex");
}

/** Content stored by hash: file bytes, tree nodes and large op bodies. */
export interface Objects {
  has(hash: Hash): boolean;
  /** Throws `OBJECT_MISSING` rather than let a missing object pass for missing content, and `TOO_LARGE` for what must be streamed. */
  get(hash: Hash): Buffer;
  put(content: Buffer): Hash;
  /** Why a file's content is not here, if that is on purpose. */
  absence?(hash: Hash): Absence | undefined;
}

/** Why content that points name is not in a store, though nothing is damaged. */
export type Absence = "withheld" | "purged" | "purged-elsewhere";

/** Each follows "its content". */
export const ABSENCE_WORDS: Record<Absence, string> = {
  withheld: "is held back by a peer, since it looks like a secret",
  purged: "was purged from this store",
  "purged-elsewhere": "was purged from the store that had it",
};

export class MissingObject extends RespoolError {
  readonly hash: Hash;

  constructor(hash: Hash, path?: string, absence?: Absence) {
    const what = path === undefined ? `Object ${hash}` : `The content of ${path} (object ${hash.slice(0, 12)})`;
    const [code, state, hint]: [ErrorCode, string, string] = absence
      ? ["CONTENT_ABSENT", ABSENCE_WORDS[absence], absenceHint(absence, path)]
      : ["OBJECT_MISSING", "is missing from the store", REPAIR_HINT];
    super(code, `${what} ${state}.`, hint);
    this.hash = hash;
  }
}

export function absenceHint(absence: Absence, path?: string): string {
  return absence === "withheld"
    ? `It arrives once that peer ${path ? `runs ${allowCommand(path)}` : "allows it"}.`
    : "The point's other files, and its conversation, are whole.";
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

  absence(hash: Hash): Absence | undefined {
    return this.#contents.has(hash) ? undefined : this.#base?.absence?.(hash);
  }
}
