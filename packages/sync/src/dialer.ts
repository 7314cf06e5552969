import type { IncomingMessage } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { WebSocket } from "ws";
import { INVITE_REFUSED } from "./invites.ts";
import { MAX_FRAME } from "./limits.ts";
import { reasonOf } from "./reason.ts";
import { failureIn, jsonOf } from "./replies.ts";

const FIRST_DELAY = 100;
const LONGEST_DELAY = 10_000;
const HANDSHAKE_TIMEOUT = 10_000;
/** A connection that lasted this long was sound, and the back-off starts again. */
const STEADY = 5000;
const INSIST = 300;

/** Keeps one connection to a peer open, reconnecting with back-off. */
export class Dialer {
  /** Why the last attempt failed, until one succeeds. */
  problem: string | undefined;
  /** Set once the peer has turned out to be one. */
  isHub = false;
  readonly url: string;
  readonly #connected: (socket: WebSocket) => void;
  #socket: WebSocket | undefined;
  #attempt: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #delay = FIRST_DELAY;
  #stopped = false;

  constructor(url: string, connected: (socket: WebSocket) => void) {
    this.url = url;
    this.#connected = connected;
  }

  /** Whether a hub has ended the connection with no fault, as when it drains, and no attempt has failed since. */
  get hasLostHub(): boolean {
    return this.isHub && this.problem === undefined && this.#socket?.readyState !== WebSocket.OPEN;
  }

  /** Like `dial`, but it tries a hub's address a few times, since the next try may reach another hub. */
  async insist(): Promise<void> {
    const end = performance.now() + INSIST;
    await this.dial();
    while (this.isHub && this.problem !== undefined && !this.#stopped && performance.now() < end) {
      await delay(FIRST_DELAY);
      await this.dial();
    }
  }

  /** Connects now, unless connected. Resolves once that attempt has succeeded or failed. */
  dial(): Promise<void> {
    const state = this.#socket?.readyState;
    if (this.#stopped || state === WebSocket.OPEN || state === WebSocket.CONNECTING) return this.#attempt;
    clearTimeout(this.#timer);
    // The token goes in a header, and so stays out of proxies' logs.
    const url = new URL(this.url);
    const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
    url.search = "";
    const socket = new WebSocket(url, {
      headers,
      maxPayload: MAX_FRAME,
      handshakeTimeout: HANDSHAKE_TIMEOUT,
      perMessageDeflate: false,
    });
    this.#socket = socket;
    this.#attempt = new Promise((resolve) => {
      let opened = Number.POSITIVE_INFINITY;
      socket.on("open", () => {
        opened = performance.now();
        this.problem = undefined;
        this.#connected(socket);
        resolve();
      });
      let refusal: string | undefined;
      socket.on("unexpected-response", async (_, response) => {
        refusal = await refusalOf(response);
        socket.terminate();
      });
      socket.on("error", (error) => {
        this.problem = refusal ?? reasonOf(error);
      });
      socket.on("close", () => {
        if (performance.now() - opened > STEADY) this.#delay = FIRST_DELAY;
        if (socket === this.#socket) this.#redialLater();
        resolve();
      });
    });
    return this.#attempt;
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    if (this.#socket?.readyState === WebSocket.CONNECTING) this.#socket.terminate();
  }

  #redialLater(): void {
    if (this.#stopped) return;
    // Jitter keeps a restarted daemon's peers from all arriving at once.
    this.#timer = setTimeout(() => this.dial(), this.#delay * (0.5 + Math.random() / 2)).unref();
    this.#delay = Math.min(2 * this.#delay, LONGEST_DELAY);
  }
}

async function refusalOf(response: IncomingMessage): Promise<string> {
  const { statusCode } = response;
  if (statusCode === 401 || statusCode === 403) return INVITE_REFUSED;
  const said = failureIn(await jsonOf(response))?.message.replace(/\.$/, "");
  return `it answered ${statusCode}${said ? `: ${said}` : ""}`;
}
