import { once } from "node:events";
import { createServer, LOOPBACK, listen, localUrl, useDoor } from "@respool/server";
import { checkAccess } from "./access.ts";
import type { Hub } from "./hub.ts";
import { Monitor } from "./monitor.ts";
import { Readiness } from "./readiness.ts";
import { Rooms } from "./relay/rooms.ts";
import { guestRoutes } from "./routes/guests.ts";
import { manageRoutes } from "./routes/manage.ts";
import { statusRoutes } from "./routes/status.ts";
import { openStore, type Settings, tokenOf } from "./settings.ts";

const DEFAULT_PORT = 7430;
/** How long peers get to have their answers, and then requests to finish, once the hub is stopping. */
const [PEERS_GRACE, REQUESTS_GRACE] = [10_000, 2000];
/** Longer than load balancers keep an idle connection, so that none sends a request into one that is closing. */
const KEEP_ALIVE = 620_000;

export interface Started {
  url: string;
  /** Where its token is, if it made that itself. */
  tokenFile: string | undefined;
  monitor: Monitor;
  /** Refuses new work, finishes what it has, and closes everything. */
  drain(): Promise<void>;
}

/** Starts a hub. It listens even if a store is away, and is ready once both are there. */
export async function startHub(settings: Settings): Promise<Started> {
  const { host = LOOPBACK, port = DEFAULT_PORT } = settings;
  const store = await openStore(settings);
  const { token, file } = tokenOf(settings);
  // Fastify's own lines at a lower level have each request's URL.
  const app = createServer({ level: "warn" }, "docs/hub.md lists a hub's routes.");
  const monitor = new Monitor(app.log.child({}, { level: "info" }));
  const rooms = new Rooms(store, monitor);
  const readiness = new Readiness(store, rooms, monitor);
  const hub: Hub = { store, rooms, readiness, monitor, token };
  store.objects.onLost = (session, count) => {
    monitor.lost(session, count);
    rooms.wake(session);
  };

  // A hub comes by whatever name its balancer has, and its open routes give away nothing.
  useDoor(app, { hosts: "any", origins: [] }, (request) => checkAccess(hub, request));
  await guestRoutes(app, hub);
  statusRoutes(app, hub);
  manageRoutes(app, hub);
  app.server.keepAliveTimeout = KEEP_ALIVE;
  await readiness.start();
  const url = localUrl(host, await listen(app, host, port, "respool hub"));
  monitor.log.info({ url }, "listening");

  const drain = async (): Promise<void> => {
    readiness.isDraining = true;
    monitor.log.info(rooms.counts, "draining");
    // A balancer takes a refused connection to the next hub, where it would pass on a 503.
    const closed = once(app.server.close(), "close");
    await rooms.drain(PEERS_GRACE);
    readiness.close();
    const impatient = setTimeout(() => app.server.closeAllConnections(), REQUESTS_GRACE);
    await closed.finally(() => clearTimeout(impatient));
    await store.close();
    monitor.log.info("stopped");
  };
  return { url, tokenFile: file, monitor, drain };
}
