import { randomBytes } from "node:crypto";
import { messageOf, Queue } from "@respool/model";
import type { WebSocket } from "ws";
import {
  decodeFrame,
  encodeFrame,
  type Frame,
  type FrameOf,
  PROTOCOL_VERSION,
  type ReplicaName,
  SYNC_VERSION,
} from "./frames.ts";
import { hangUp } from "./hang-up.ts";
import { MAX_FRAME } from "./limits.ts";

const HEARTBEAT = 20_000;
/** Reading stops while this many frames wait, or as many bytes as the largest has, so a fast peer cannot fill memory. */
const MAX_QUEUED = 64;
const MAX_UNSENT = 2 * MAX_FRAME;
const POLICY_VIOLATION = 1008;
const CLOSING = "Closing, because ";
const LONGEST_SAID = 200;

export interface LinkHandler {
  /** The handshake is done. */
  opened(link: Link): void | Promise<void>;
  /** Frames are handled one at a time, in order, and those about objects apart from the rest. An error closes the link. */
  frame(link: Link, frame: Frame): void | Promise<void>;
  /** `fault` is set when the peer broke the protocol, or a frame of its could not be handled. */
  closed(link: Link, fault: string | undefined): void;
}

type Request = FrameOf<"respool.ask"> | FrameOf<"respool.want">;
type Reply<R> = R extends { type: "respool.ask" } ? FrameOf<"respool.answer"> : FrameOf<"respool.objects">;

/** One WebSocket that speaks automerge-repo's protocol. Whatever the other end sends, the worst that happens is that it closes. */
export class Link {
  /** Set when the other end is a daemon or a hub, and not a stock client. */
  replica: ReplicaName | undefined;
  /** When a frame last came, by `performance.now()`. */
  heard = performance.now();
  /** What to do, if a hub has closed the link for a cause of its own. */
  hint: string | undefined;
  readonly #socket: WebSocket;
  readonly #handler: LinkHandler;
  readonly #self: ReplicaName;
  readonly #isDialer: boolean;
  readonly #id = `respool-${randomBytes(8).toString("hex")}`;
  readonly #queue = new Queue();
  /** A document that is being taken in may wait for objects, on both sides at once. */
  readonly #objectsQueue = new Queue();
  readonly #requests = new Map<number, (reply: Frame | undefined) => void>();
  readonly #heartbeat: NodeJS.Timeout;
  #remoteId: string | undefined;
  #requestCount = 0;
  #queued = 0;
  #queuedBytes = 0;
  #alive = true;
  #closed = false;

  /** `socket` must be open. */
  constructor(socket: WebSocket, self: ReplicaName, isDialer: boolean, handler: LinkHandler) {
    this.#socket = socket;
    this.#self = self;
    this.#isDialer = isDialer;
    this.#handler = handler;
    socket.on("message", (data) => this.#receive(data as Buffer));
    socket.on("pong", () => (this.#alive = true));
    socket.on("error", (error) => this.close(`it broke the WebSocket protocol (${error.message})`));
    socket.on("close", () => this.close());
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT).unref();
    if (isDialer) this.send({ type: "join", ...this.#greeting(), supportedProtocolVersions: [PROTOCOL_VERSION] });
  }

  get isGreeted(): boolean {
    return this.#remoteId !== undefined;
  }

  get isClosed(): boolean {
    return this.#closed;
  }

  send(frame: Frame): void {
    if (this.#socket.bufferedAmount > MAX_UNSENT && frame.type !== "error")
      this.close("it does not read what it asks for");
    if (!this.#closed) this.#socket.send(encodeFrame(frame, this.#id, this.#remoteId));
  }

  /** Gives the reply, or `undefined` if the link closes or `abandonRequests` is called first. */
  request<R extends Request>(frame: R): Promise<Reply<R> | undefined> {
    const expected = frame.type === "respool.ask" ? "respool.answer" : "respool.objects";
    return new Promise((resolve) => {
      const id = ++this.#requestCount;
      this.#requests.set(id, (reply) => resolve(reply?.type === expected ? (reply as Reply<R>) : undefined));
      this.send({ ...frame, id });
      if (this.#closed) this.abandonRequests();
    });
  }

  abandonRequests(): void {
    for (const resolve of this.#requests.values()) resolve(undefined);
    this.#requests.clear();
  }

  close(fault?: string, hint?: string): void {
    if (this.#closed) return;
    if (fault) this.send({ type: "error", message: `${CLOSING}${fault}.`, ...(hint && { hint }) });
    this.#closed = true;
    clearInterval(this.#heartbeat);
    hangUp(this.#socket, fault ? POLICY_VIOLATION : undefined);
    this.abandonRequests();
    this.#handler.closed(this, fault);
  }

  #greeting(): Pick<FrameOf<"join">, "senderId" | "peerMetadata"> {
    const peerMetadata = { isEphemeral: true, respool: { ...this.#self, version: SYNC_VERSION } };
    return { senderId: this.#id, peerMetadata };
  }

  #beat(): void {
    if (this.#remoteId === undefined || (!this.#alive && this.#queued === 0)) this.close();
    else this.#socket.ping();
    this.#alive = false;
  }

  #receive(data: Buffer): void {
    this.heard = performance.now();
    this.#alive = true;
    this.#count(1, data.length);
    this.#dispatch(data)
      .catch((error: unknown) => this.close(messageOf(error)))
      .finally(() => this.#count(-1, -data.length));
  }

  #count(frames: number, bytes: number): void {
    this.#queued += frames;
    this.#queuedBytes += bytes;
    if (this.#queued >= MAX_QUEUED || this.#queuedBytes >= MAX_FRAME) this.#socket.pause();
    else if (this.#socket.isPaused) this.#socket.resume();
  }

  async #dispatch(data: Buffer): Promise<void> {
    let frame: Frame | undefined;
    try {
      frame = this.#closed ? undefined : decodeFrame(data);
    } catch (error) {
      // The frames before it still count.
      await this.#queue.run(() => Promise.reject(error));
    }
    const isApart = this.isGreeted && (frame?.type === "respool.want" || frame?.type === "respool.objects");
    await (isApart ? this.#objectsQueue : this.#queue).run(() => (this.#closed ? undefined : this.#handle(frame)));
  }

  async #handle(frame: Frame | undefined): Promise<void> {
    if (frame === undefined) return;
    if (frame.type === "error") this.#dismissed(frame);
    else if (this.#remoteId === undefined) await this.#greet(frame);
    else if (frame.type === "respool.answer" || frame.type === "respool.objects") {
      this.#requests.get(frame.id)?.(frame);
      this.#requests.delete(frame.id);
    } else await this.#handler.frame(this, frame);
  }

  /** A fault is quoted, since the "it" in that is us. */
  #dismissed({ message, hint }: FrameOf<"error">): void {
    const said = message.slice(0, LONGEST_SAID);
    if (this.replica?.hub) this.hint = hint?.slice(0, LONGEST_SAID);
    this.close(this.hint ? said.replace(CLOSING, "").replace(/\.$/, "") : `it said: ${said}`);
  }

  async #greet(frame: Frame): Promise<void> {
    if ((frame.type !== "join" && frame.type !== "peer") || (frame.type === "peer") !== this.#isDialer) {
      throw new TypeError("it sent a frame before the handshake");
    }
    const versions =
      frame.type === "join" ? (frame.supportedProtocolVersions ?? [PROTOCOL_VERSION]) : [frame.selectedProtocolVersion];
    const daemon = frame.peerMetadata?.respool;
    this.#remoteId = frame.senderId;
    if (!versions.includes(PROTOCOL_VERSION) || (daemon?.version ?? SYNC_VERSION) !== SYNC_VERSION) {
      throw new TypeError("it speaks another version of the sync protocol, so one side needs an upgrade");
    }
    this.replica = daemon && { id: daemon.id, name: daemon.name, hub: this.#isDialer && daemon.hub };
    if (!this.#isDialer) this.send({ type: "peer", ...this.#greeting(), selectedProtocolVersion: PROTOCOL_VERSION });
    await this.#handler.opened(this);
  }
}
