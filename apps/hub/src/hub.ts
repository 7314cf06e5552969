import type { Monitor } from "./monitor.ts";
import type { Readiness } from "./readiness.ts";
import type { Rooms } from "./relay/rooms.ts";
import type { HubStore } from "./storage/hub-store.ts";

/** What a hub's routes work with. */
export interface Hub {
  store: HubStore;
  rooms: Rooms;
  readiness: Readiness;
  monitor: Monitor;
  /** The token that manages its sessions. */
  token: string;
}
