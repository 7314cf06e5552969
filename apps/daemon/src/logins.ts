import { createHmac, randomBytes } from "node:crypto";
import { hashOf } from "@respool/model";
import { newToken, sameToken, TOKEN_PREFIX } from "@respool/server";
import { LRUCache } from "lru-cache";

const MINUTE = 60_000;
const CODE_LIFE = 15 * MINUTE;
const TOKEN_LIFE = 7 * 24 * 60 * MINUTE;
const MOST_CODES = 1000;

/** A page's token starts with the minute at which it ends and four random bytes, and goes on with their signature. */
const [HEAD_BYTES, SIGNATURE_BYTES] = [8, 16];

/**
 * How the timeline gets in without the owner's token. A link holds a code, which is spent on a page's token.
 * Codes live in memory. A token is signed with the owner's, so it needs no record and outlasts a restart.
 */
export class Logins {
  readonly #ownerToken: string;
  readonly #clock: () => number;
  /** By hash, so that the time of a look-up tells nothing of a code. */
  readonly #codes = new LRUCache<string, { author: string; expires: number }>({ max: MOST_CODES });

  constructor(ownerToken: string, clock: () => number = Date.now) {
    this.#ownerToken = ownerToken;
    this.#clock = clock;
  }

  newCode(author: string): { code: string; expires: number } {
    const [code, expires] = [newToken(), this.#clock() + CODE_LIFE];
    this.#codes.set(hashOf(code), { author, expires });
    return { code, expires };
  }

  isCode(code: string): boolean {
    return (this.#codes.peek(hashOf(code))?.expires ?? 0) > this.#clock();
  }

  /** Undefined if the code is unknown, spent or too old. */
  spend(code: string): { token: string; author: string; expires: number } | undefined {
    const issued = this.isCode(code) ? this.#codes.peek(hashOf(code)) : undefined;
    this.#codes.delete(hashOf(code));
    if (!issued) return undefined;
    const minute = Math.ceil((this.#clock() + TOKEN_LIFE) / MINUTE);
    const head = randomBytes(HEAD_BYTES);
    head.writeUInt32BE(minute);
    return { token: this.#sign(head), author: issued.author, expires: minute * MINUTE };
  }

  isPageToken(token: string): boolean {
    const head = Buffer.from(token.slice(TOKEN_PREFIX.length), "base64url").subarray(0, HEAD_BYTES);
    if (head.length < HEAD_BYTES || !sameToken(token, this.#sign(head))) return false;
    return head.readUInt32BE() * MINUTE > this.#clock();
  }

  #sign(head: Buffer): string {
    const signature = createHmac("sha256", this.#ownerToken).update("page").update(head).digest();
    return TOKEN_PREFIX + Buffer.concat([head, signature.subarray(0, SIGNATURE_BYTES)]).toString("base64url");
  }
}
