import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import { RespoolError } from "@respool/model";

export interface Allowed {
  /** Names by which the server is reached, besides its addresses, `localhost` and the machine's own name. */
  hosts: readonly string[] | "any";
  /** Web pages on other origins that may call it, such as `https://app.example.com`. */
  origins: readonly string[];
}

const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+?)\.?)(?::\d{1,5})?$/;

/** Keeps web pages from calling a server. Programs send no `Origin`, and a page cannot choose its own, nor its `Host`. */
export class Origins {
  readonly #hosts: Set<string> | undefined;
  readonly #origins: Set<string>;
  /** Nearly every request repeats it. */
  #lastHost: string | undefined;

  constructor({ hosts, origins }: Allowed) {
    if (hosts !== "any") this.#hosts = new Set(["localhost", hostname(), ...hosts].map((name) => name.toLowerCase()));
    this.#origins = new Set(origins.map((origin) => new URL(origin).origin));
  }

  /** A page whose own name has been pointed at this machine counts as same-origin, and only `Host` gives it away. */
  requireOwnHost({ host }: IncomingHttpHeaders): void {
    // No browser leaves the header out.
    if (!this.#hosts || host === undefined || host === this.#lastHost) return;
    const [, address, name = address ?? ""] = HOST.exec(host.toLowerCase()) ?? [];
    if (!isIP(name) && !this.#hosts.has(name)) {
      const message = `This server does not answer to the name ${JSON.stringify(host.slice(0, 200))}.`;
      throw new RespoolError(
        "FORBIDDEN",
        message,
        "Use its address, or add the name to `allowedHosts` in config.json.",
      );
    }
    this.#lastHost = host;
  }

  /** Refuses what another site's page sends: a form, a `fetch`, a WebSocket, an image or a frame. A link still works. */
  requireOwnPage(headers: IncomingHttpHeaders): void {
    const { origin, host, "sec-fetch-site": site } = headers;
    if (origin === undefined) {
      if (site === undefined || site === "same-origin" || site === "none") return;
      if (headers["sec-fetch-dest"] === "document") return;
    } else if (this.#origins.has(origin) || isSameOrigin(origin, host)) return;
    throw new RespoolError(
      "FORBIDDEN",
      "A web page on another origin may not call this server.",
      "If the page is yours, add its origin to `allowedOrigins` in config.json.",
    );
  }
}

/** A proxy may have ended TLS, so either scheme will do. */
function isSameOrigin(origin: string, host: string | undefined): boolean {
  return host !== undefined && origin.replace(/^https?:\/\//, "") === host.toLowerCase() && origin !== host;
}
