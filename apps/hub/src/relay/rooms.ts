import { setTimeout as delay } from "node:timers/promises";
import { AutomergeThread, requireRoomAmong } from "@respool/sync/relay";
import type { WebSocket } from "ws";
import type { Monitor } from "../monitor.ts";
import type { HubStore } from "../storage/hub-store.ts";
import type { Invite } from "../storage/invites.ts";
import { Room } from "./room.ts";

/** How long a document stays in memory with nothing to do. Most peers are connected and quiet. */
const IDLE = 30_000;
const DRAIN_TICK = 20;

/** The sessions that have peers on this hub. */
export class Rooms {
  readonly #store: HubStore;
  readonly #monitor: Monitor;
  readonly #rooms = new Map<string, Room>();
  #thread = new AutomergeThread();
  #lastEmptied: number | undefined;

  constructor(store: HubStore, monitor: Monitor) {
    this.#store = store;
    this.#monitor = monitor;
  }

  get counts(): { sessions: number; connections: number; documents: number } {
    const connections = [...this.#rooms.values()].reduce((sum, { peers }) => sum + peers.size, 0);
    return { sessions: this.#rooms.size, connections, documents: this.#thread.open.size };
  }

  requireRoomFor({ session, id }: Invite): void {
    requireRoomAmong(this.#rooms.get(session)?.peers ?? [], id);
  }

  accept(socket: WebSocket, invite: Invite, address: string): void {
    const { session } = invite;
    const emptied = (): void => {
      this.#rooms.delete(session);
      this.#lastEmptied = performance.now();
      void room.documents.end();
    };
    const parts = { session, store: this.#store, thread: this.#thread, monitor: this.#monitor, emptied };
    const room: Room = this.#rooms.get(session) ?? new Room(parts);
    this.#rooms.set(session, room);
    room.accept(socket, invite, address);
  }

  /** A session has been written to, and not by its room here. */
  wake(session: string): void {
    // Its peers are told of a failure.
    this.#rooms
      .get(session)
      ?.catchUp()
      .catch(() => {});
  }

  /** Does what a notice would have brought on: ends the connections of invites that are gone, and passes on new writes. */
  async look(): Promise<void> {
    const rooms = [...this.#rooms];
    if (rooms.length === 0) return;
    const peers = rooms.flatMap(([, { peers }]) => [...peers]);
    const valid = await this.#store.invites.validAmong([...new Set(peers.flatMap(({ invite }) => invite ?? []))]);
    for (const { invite, link } of peers) if (!valid.has(invite ?? "")) link.close();
    const versions = await this.#store.sessions.versions(rooms.map(([session]) => session));
    for (const [session, { documents }] of rooms) if (versions.get(session) !== documents.seen) this.wake(session);
  }

  freeIdle(): void {
    const now = performance.now();
    for (const { documents } of this.#rooms.values()) if (now - documents.used > IDLE) void documents.close();
    if (this.#rooms.size > 0 || now - (this.#lastEmptied ?? now) < IDLE) return;
    // WebAssembly's memory is reused, but only its thread's end gives it back.
    void this.#thread.end();
    [this.#thread, this.#lastEmptied] = [new AutomergeThread(), undefined];
  }

  failAll(error: unknown): void {
    for (const room of this.#rooms.values()) room.failAll(error);
  }

  /** Closes each connection once it has its answers, or after `patience` milliseconds anyway. */
  async drain(patience: number): Promise<void> {
    const rooms = [...this.#rooms.values()];
    for (const end = performance.now() + patience; this.#rooms.size > 0; await delay(DRAIN_TICK)) {
      for (const room of this.#rooms.values()) {
        if (performance.now() < end) room.closeIdle();
        else for (const { link } of room.peers) link.close();
      }
    }
    await Promise.all(rooms.map(({ documents }) => documents.end()));
    await this.#thread.end();
  }
}
