import type { Link } from "./link.ts";

/** Enough to keep both sides busy, and few enough that the replies fit in the link's buffer. */
const MAX_ASKED = 8;

/** The documents that we want whole from one daemon, asked for a few at a time and in order. */
export class Fetches {
  readonly #link: Link;
  readonly #asked = new Set<string>();
  readonly #queued = new Set<string>();

  constructor(link: Link) {
    this.#link = link;
  }

  get isIdle(): boolean {
    return this.#asked.size === 0;
  }

  add(documentId: string): void {
    if (!this.#asked.has(documentId)) this.#queued.add(documentId);
    this.#ask();
  }

  /** Notes a reply. False if nobody asked for it. */
  answered(documentId: string): boolean {
    const wasAsked = this.#asked.delete(documentId);
    this.#ask();
    return wasAsked;
  }

  clear(): void {
    this.#asked.clear();
    this.#queued.clear();
  }

  #ask(): void {
    for (const documentId of this.#queued) {
      if (this.#asked.size >= MAX_ASKED) return;
      this.#queued.delete(documentId);
      this.#asked.add(documentId);
      this.#link.send({ type: "respool.fetch", documentId });
    }
  }
}
