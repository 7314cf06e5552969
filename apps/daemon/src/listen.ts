import { randomInt } from "node:crypto";
import { messageOf, RespoolError, systemCode } from "@respool/model";
import type { FastifyInstance } from "fastify";

export const LOOPBACK = "127.0.0.1";

/** Below the range that systems give to outgoing connections, so that the port is still free at the next start. */
const PORTS = [20_000, 32_000] as const;
const TRIES = 20;

/** Listens on `port`, or on a free one if it is 0, and gives the port. */
export async function listen(app: FastifyInstance, host: string, port: number): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const chosen = port || randomInt(...PORTS);
    try {
      await app.listen({ host, port: chosen });
      return chosen;
    } catch (cause) {
      if (systemCode(cause) !== "EADDRINUSE") {
        const hint = "Run `respool serve` with another `--host` or `--port`.";
        throw new RespoolError("BAD_CONFIG", `Cannot listen on ${host}, port ${chosen}: ${messageOf(cause)}.`, hint, {
          cause,
        });
      }
      if (port === 0 && attempt < TRIES) continue;
      const hint = "Free it, or run `respool serve --detach --port 0` to move to a new port.";
      throw new RespoolError("PORT_IN_USE", `Port ${chosen} on ${host} is in use (EADDRINUSE).`, hint, { cause });
    }
  }
}

/** How a client on this machine reaches a server that listens on `host`. */
export function localUrl(host: string, port: number): string {
  const reachable = host === "0.0.0.0" || host === "::" ? LOOPBACK : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}
