import { type Hash, hashOf, messageOf, type OpId, REPAIR_HINT, RespoolError } from "@respool/model";
import type { Encoded, Log, Store } from "@respool/store";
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
  /** The last object that the hub wanted, and that this store has lost. */
  #damage: { hash: Hash } | undefined;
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

  /** Hears of each reply to the hub's wants. What it was not given is withheld, purged or another peer's, or else lost. */
  noteGiven(hashes: readonly Hash[], objects: readonly (Encoded | null)[]): void {
    const hash = hashes.find((one, at) => objects[at] === null && this.#isDamaged(one));
    if (hash) this.#damage = { hash };
  }

  /** Resolves once the hub durably holds all that we hold now, and we have all that it could give. False if it goes first. */
  async settle(): Promise<boolean> {
    const { documents, puller } = this.#parts;
    const answer = await this.#ask();
    if (!answer) return false;
    if (answer.damaged) {
      const message = `The hub needs object ${answer.damaged}, which is damaged here.`;
      throw new RespoolError("STORE_DAMAGED", message, REPAIR_HINT);
    }
    for (const [id, heads] of [...this.#theirs]) if (!(await this.#until(() => documents.has(id, heads)))) return false;
    if (!(await this.#until(puller.drain(this.#peer)))) return false;
    if (this.#peer.weOnlyRead) await this.#noteReadOnly();
    return !this.#peer.link.isClosed;
  }

  /** Before it answers, the hub asks for all that it wants, so any damage that keeps something from it shows by then. */
  async #ask(): Promise<{ damaged: Hash | undefined } | undefined> {
    const { store, log, documents, noteHolds } = this.#parts;
    const { link, weOnlyRead } = this.#peer;
    if (link.isClosed) return undefined;
    const [heads, earlier] = [log.heads(), this.#damage];
    await documents.fold();
    const differing = store.documents
      .of(log.id)
      .filter(({ id, heads }) => !weOnlyRead && heads !== (this.#acknowledged.get(id) ?? ""))
      .map(({ id, heads }): [string, string] => [id, heads]);
    const answer = await link.request({ type: "respool.ask", id: 0, heads: [], documents: differing });
    if (!answer) return undefined;
    for (const [id, heads] of differing) this.#acknowledged.set(id, heads);
    for (const [id, heads] of answer.documents ?? []) this.#theirs.set(id, heads);
    const damaged = this.#damage === earlier ? undefined : this.#damage?.hash;
    if (weOnlyRead) await this.#noteReadOnly();
    else if (!damaged) noteHolds(heads);
    return { damaged };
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
