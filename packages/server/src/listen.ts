import { randomInt } from "node:crypto";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import { messageOf, RespoolError, systemCode } from "@respool/model";
import type { FastifyInstance } from "fastify";

export const LOOPBACK = "127.0.0.1";
const EVERY_ADDRESS = ["0.0.0.0", "::"];

/** Below the range that systems give to outgoing connections, so that the port is still free at the next start. */
const PORTS = [20_000, 32_000] as const;
const TRIES = 20;

/** Listens on `port`, or on a free one if it is 0, and gives the port. `command` is the one that can move the server. */
export async function listen(app: FastifyInstance, host: string, port: number, command: string): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const chosen = port || randomInt(...PORTS);
    try {
      await app.listen({ host, port: chosen });
      return chosen;
    } catch (cause) {
      if (systemCode(cause) !== "EADDRINUSE") {
        const hint = `Run \`${command}\` with another \`--host\` or \`--port\`.`;
        throw new RespoolError("BAD_CONFIG", `Cannot listen on ${host}, port ${chosen}: ${messageOf(cause)}.`, hint, {
          cause,
        });
      }
      if (port === 0 && attempt < TRIES) continue;
      const hint = `Free it, or run \`${command} --port 0\` to move to a new port.`;
      throw new RespoolError("PORT_IN_USE", `Port ${chosen} on ${host} is in use (EADDRINUSE).`, hint, { cause });
    }
  }
}

/** How a client on this machine reaches a server that listens on `host`. */
export function localUrl(host: string, port: number): string {
  return urlOf(EVERY_ADDRESS.includes(host) ? LOOPBACK : host, port);
}

/** How others reach the app. Where it listens on every address, the machine's name stands for them. */
export function publicUrl(app: FastifyInstance): string {
  const { address, port } = app.server.address() as AddressInfo;
  return urlOf(EVERY_ADDRESS.includes(address) ? hostname() : address, port);
}

function urlOf(host: string, port: number): string {
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}
