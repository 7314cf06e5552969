import { type Hash, hashOf, messageOf, type OpId, REPAIR_HINT, RespoolError } from "@respool/model";
import type { Log, Store } from "@respool/store";
import type { FrameOf } from "../frames.ts";
import { headsIn } from "../heads.ts";
import type { Puller } from "../objects/puller.ts";
import type { Peer } from "../peer.ts";
import type { SessionDocuments } from "../session-documents.ts";
import { soundObject } from "../sound-bytes.ts";

/** How long the log may grow before the hub is asked what it holds. The ops themselves go at once. */
const ASK_DELAY = 500;

export interface HubLineParts {
  store: Store;
  log: Log;
  documents: SessionDocuments;
  puller: Puller;
  /** Remembers that the hub holds these heads. */
  noteHolds(heads: readonly OpId[]): void;
  /** Resolves once something has changed, or soon anyway. */
  changed(): Promise<void>;
}

/** Learns what a hub holds. A hub keeps no graph of ops, so the two compare their documents' heads instead. */
export class HubLine {
  readonly #parts: HubLineParts;
  readonly #peer: Peer;
  /** By document: our heads that the hub has acknowledged, and its own as it last gave them. */
  readonly #acknowledged = new Map<string, string>();
  readonly #theirs = new Map<string, string>();
  #isDue = false;
  #isRunning = false;

  constructor(parts: HubLineParts, peer: Peer) {
    this.#parts = parts;
    this.#peer = peer;
  }

  /** Brings the record of what the hub holds up to date, in the background. */
  checkSoon(): void {
    this.#isDue = true;
    if (this.#isRunning) return;
    this.#isRunning = true;
    setTimeout(async () => {
      const { link, weOnlyRead } = this.#peer;
      this.#isDue = false;
      const check = weOnlyRead && this.#theirs.size > 0 ? this.#noteReadOnly() : this.#ask();
      await check.catch((error: unknown) => link.close(messageOf(error)));
      this.#isRunning = false;
      if (this.#isDue && !link.isClosed) this.checkSoon();
    }, ASK_DELAY).unref();
  }

  /** Resolves once the hub durably holds all that we hold now, and we have all that it could give. False if it goes first. */
  async settle(): Promise<boolean> {
    const { documents, puller } = this.#parts;
    const answer = await this.#ask();
    if (!answer) return false;
    this.#requireSound(answer.lacking ?? []);
    for (const [id, heads] of [...this.#theirs]) if (!(await this.#until(() => documents.has(id, heads)))) return false;
    if (!(await this.#until(puller.drain(this.#peer)))) return false;
    if (this.#peer.weOnlyRead) await this.#noteReadOnly();
    return !this.#peer.link.isClosed;
  }

  async #ask(): Promise<FrameOf<"respool.answer"> | undefined> {
    const { store, log, documents, noteHolds } = this.#parts;
    const { link, weOnlyRead } = this.#peer;
    if (link.isClosed) return undefined;
    const heads = log.heads();
    await documents.fold();
    const differing = store.documents
      .of(log.id)
      .filter(({ id, heads }) => !weOnlyRead && heads !== (this.#acknowledged.get(id) ?? ""))
      .map(({ id, heads }): [string, string] => [id, heads]);
    const answer = await link.request({ type: "respool.ask", id: 0, heads: [], documents: differing });
    if (!answer) return undefined;
    for (const [id, heads] of differing) this.#acknowledged.set(id, heads);
    for (const [id, heads] of answer.documents ?? []) this.#theirs.set(id, heads);
    if (weOnlyRead) await this.#noteReadOnly();
    else if (!answer.lacking?.some((hash) => this.#isDamaged(hash))) noteHolds(heads);
    return answer;
  }

  /** The hub takes nothing from us, so it holds the log but for the ops that only our documents have. */
  async #noteReadOnly(): Promise<void> {
    const { store, log, documents, noteHolds } = this.#parts;
    const { syncs, link } = this.#peer;
    if (link.isClosed) return;
    await documents.fold();
    const ours = new Set<OpId>();
    for (const { id, heads } of store.documents.of(log.id)) {
      if (heads === (this.#theirs.get(id) ?? "")) continue;
      const known = (): string[] => [...headsIn(this.#theirs.get(id) ?? ""), ...(syncs.get(id)?.theirHeads ?? [])];
      for (const text of await documents.opsSince(id, known)) ours.add(hashOf(text));
    }
    const parents = [...ours].flatMap((id) => log.history.findPoint(id)?.parents ?? []);
    noteHolds([...new Set([...log.heads(), ...parents])].filter((id) => !ours.has(id)));
  }

  /** What the hub lacks is withheld, purged or another peer's, unless this store has lost it. */
  #requireSound(lacking: readonly Hash[]): void {
    const damaged = lacking.find((hash) => this.#isDamaged(hash));
    if (damaged)
      throw new RespoolError("STORE_DAMAGED", `The hub needs object ${damaged}, which is damaged here.`, REPAIR_HINT);
  }

  #isDamaged(hash: Hash): boolean {
    const { objects } = this.#parts.store;
    if (!this.#parts.log.holdings.has(hash) || objects.absences.isPurged(hash)) return false;
    return !objects.has(hash) || soundObject(objects, hash) === null;
  }

  async #until(holds: () => boolean | Promise<boolean>): Promise<boolean> {
    while (!this.#peer.link.isClosed) {
      if (await holds()) return true;
      await this.#parts.changed();
    }
    return false;
  }
}
