import { Client, findDaemon, type SessionClient } from "@respool/client";
import { systemCode } from "@respool/model/errors";
import type { Invocation } from "../invocation.ts";

/** Seconds. Short, so that a killed `run` soon stops counting as a running agent. */
const TTL = 60;
const RENEW_INTERVAL = (TTL * 1000) / 4;

export interface Lease {
  release(session: SessionClient): Promise<void>;
}

/** Takes a lease, and keeps renewing it until it is released. */
export async function holdLease(cli: Invocation, author: string | undefined): Promise<Lease> {
  const { lease } = await cli.withSession((session, options) => session.lease({ author, ttl: TTL }, options));
  // The daemon may have been restarted, or stopped on purpose. A renewal that fails costs nothing that was recorded.
  const renew = async (): Promise<void> => {
    const daemon = await findDaemon();
    if (daemon) await cli.sessionOn(new Client(daemon)).renew(lease, { ttl: TTL });
  };
  const timer = setInterval(() => renew().catch(() => {}), RENEW_INTERVAL).unref();
  return {
    async release(session) {
      clearInterval(timer);
      await session.release(lease).catch((error: unknown) => {
        if (systemCode(error) !== "UNKNOWN_LEASE") throw error;
      });
    },
  };
}
