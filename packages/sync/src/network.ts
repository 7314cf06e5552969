import type { Store, Work } from "@respool/store";
import { Exchange } from "./exchange.ts";
import type { ReplicaName } from "./frames.ts";
import type { Lister } from "./objects/needs.ts";
import { type PeerStatus, peerStatuses } from "./peer-status.ts";
import type { SessionDocuments } from "./session-documents.ts";
import { connectNow, settle } from "./settle.ts";

/** The exchange of each shared session. */
export class Network {
  /** Lets the owner of the checkouts hold back an answer to a peer until they have followed. */
  followed: (session: string) => Promise<void> = async () => {};
  readonly #store: Store;
  readonly #self: ReplicaName;
  readonly #documentsOf: (session: string) => Promise<SessionDocuments>;
  readonly #list: Lister;
  readonly #exchanges = new Map<string, Exchange>();

  constructor(
    store: Store,
    self: ReplicaName,
    documentsOf: (session: string) => Promise<SessionDocuments>,
    list: Lister,
  ) {
    this.#list = list;
    this.#store = store;
    this.#self = self;
    this.#documentsOf = documentsOf;
  }

  /** The session's exchange, brought in line with what the store says of its pause, invites and peers. */
  async exchange(session: string): Promise<Exchange> {
    const documents = await this.#documentsOf(session);
    const [store, self] = [this.#store, this.#self];
    const known = this.#exchanges.get(session);
    known?.refresh();
    const exchange =
      known ??
      new Exchange({
        store,
        self,
        documents,
        list: this.#list,
        log: store.sessions.get(session),
        followed: () => this.followed(session),
      });
    this.#exchanges.set(session, exchange);
    return exchange;
  }

  /** Tries each remembered peer now, whatever its back-off. */
  async connect(session: string, work: Work): Promise<void> {
    await connectNow(await this.exchange(session), work);
  }

  /** Returns once each connected daemon and this one hold what the other held. Gives their ids. */
  async settle(session: string, work: Work): Promise<string[]> {
    return settle(await this.exchange(session), work);
  }

  async fetched(session: string): Promise<void> {
    await this.#exchanges.get(session)?.fetched();
  }

  async peers(session: string): Promise<PeerStatus[]> {
    return peerStatuses(await this.exchange(session));
  }

  /** Ends the traffic of a session that was removed. */
  forget(session: string): void {
    this.#exchanges.get(session)?.close();
    this.#exchanges.delete(session);
  }

  close(): void {
    for (const exchange of this.#exchanges.values()) exchange.close();
  }
}
