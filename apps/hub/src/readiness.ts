import { messageOf, RespoolError } from "@respool/model";
import type { Monitor } from "./monitor.ts";
import type { Rooms } from "./relay/rooms.ts";
import type { HubStore } from "./storage/hub-store.ts";
import { Outage, type Part } from "./storage/outage.ts";

/** Milliseconds between two checks. Each check of the database also makes up for missed notices. */
const EVERY: Record<Part, number> = { database: 1000, "object store": 5000 };
const RETRY = 1000;

/** Watches a hub's stores. While one is away, the hub takes no requests. */
export class Readiness {
  isDraining = false;
  readonly #store: HubStore;
  readonly #rooms: Rooms;
  readonly #monitor: Monitor;
  /** A part that works has no entry. */
  readonly #outages = new Map<Part, Outage>();
  readonly #timers = new Map<Part, NodeJS.Timeout>();
  #closed = false;

  constructor(store: HubStore, rooms: Rooms, monitor: Monitor) {
    this.#store = store;
    this.#rooms = rooms;
    this.#monitor = monitor;
    for (const part of Object.keys(EVERY) as Part[])
      this.#outages.set(part, new Outage(part, "it has not been checked"));
  }

  /** Makes the first checks. It throws if the settings are wrong, and not if a store is merely away. */
  async start(): Promise<void> {
    for (const part of Object.keys(EVERY) as Part[]) {
      const error = await this.#check(part);
      if (error && !(error instanceof Outage)) throw error;
      if (error instanceof Outage && error.isRefusal) {
        const hint = `Check \`${part === "database" ? "--database" : "--objects"}\`, and its credentials.`;
        throw new RespoolError("BAD_CONFIG", `The ${part} refused this hub: ${error.reason}.`, hint);
      }
    }
    this.#store.sql.listen((session) => (session ? this.#rooms.wake(session) : this.#rooms.look().catch(() => {})));
  }

  isUp(part: Part): boolean {
    return !this.#outages.has(part);
  }

  /** Throws unless the hub can serve a request. */
  require(needsObjects = true): void {
    if (this.isDraining) throw new RespoolError("HUB_UNAVAILABLE", "This hub is stopping.", "Try again.");
    const outage = this.#outages.get("database") ?? (needsObjects && this.#outages.get("object store"));
    if (outage) throw outage;
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  /** Gives what it failed with, if it did, and comes again by itself. */
  async #check(part: Part): Promise<unknown> {
    const failure = await this.#attempt(part).catch((error: unknown) => error);
    if (this.#closed) return undefined;
    const before = this.#outages.get(part);
    if (failure === undefined) {
      if (this.#outages.delete(part)) this.#monitor.log.info({ part }, "available");
    } else {
      const outage = failure instanceof Outage ? failure : new Outage(part, messageOf(failure));
      this.#outages.set(part, outage);
      if (before?.reason !== outage.reason) this.#monitor.log.error({ part, reason: outage.reason }, "unavailable");
      // Nobody could be told of a revocation, and the database may come back as it was earlier.
      if (part === "database") this.#rooms.failAll(outage);
    }
    this.#timers.set(
      part,
      setTimeout(() => this.#check(part), failure ? RETRY : EVERY[part]),
    );
    return failure;
  }

  async #attempt(part: Part): Promise<void> {
    if (part === "database") {
      this.#rooms.freeIdle();
      await this.#store.checkDatabase();
      await this.#rooms.look();
    } else if (this.#store.id) await this.#store.checkPacks();
    else throw new Outage(part, "it is checked after the database");
  }
}
