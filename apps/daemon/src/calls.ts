import { userInfo } from "node:os";
import type { Call } from "@respool/engine";
import { hashOf, RespoolError } from "@respool/model";
import { Cancellation, type Progress, type Store, Work } from "@respool/store";
import type { FastifyReply, FastifyRequest } from "fastify";

/** Turns requests into calls on the engine: who asks, when to give up, how far it has come, and whether it is a repeat. */
export class Calls {
  /** How many calls are under way that may change something. */
  writing = 0;
  readonly #store: Store;
  readonly #defaultAuthor = systemUser();
  readonly #running = new Set<Cancellation>();
  readonly #watched = new Map<string, Work>();
  readonly #inFlight = new Map<string, Promise<unknown>>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Aborts when the caller hangs up, or the daemon stops. */
  cancellationFor({ raw }: FastifyReply): Cancellation {
    const cancellation = new Cancellation();
    this.#running.add(cancellation);
    raw.on("close", () => {
      this.#running.delete(cancellation);
      if (!raw.writableEnded) cancellation.abort();
    });
    return cancellation;
  }

  async run<T>(
    request: FastifyRequest,
    reply: FastifyReply,
    author: string | undefined,
    handle: (call: Call) => T | Promise<T>,
  ): Promise<T> {
    const call: Call = { author: author ?? this.#defaultAuthor, work: new Work(this.cancellationFor(reply)) };
    const { "respool-progress": watch, "idempotency-key": key } = request.headers;
    if (typeof watch === "string") this.#watched.set(watch, call.work);
    const writes = Number(request.method !== "GET");
    this.writing += writes;
    this.#store.objects.uses.begin(call.work);
    try {
      return await (typeof key === "string" && key !== "" && request.method === "POST"
        ? this.#once(key, request, call, handle)
        : handle(call));
    } finally {
      this.writing -= writes;
      this.#store.objects.uses.end(call.work);
      if (typeof watch === "string") this.#watched.delete(watch);
    }
  }

  progressOf(id: string): Progress | null {
    return this.#watched.get(id)?.progress ?? null;
  }

  cancelAll(): void {
    for (const cancellation of this.#running) cancellation.abort();
  }

  /** A repeat gets the first reply, which is stored with the op itself and so outlives a crash. A failure is not kept. */
  async #once<T>(
    header: string,
    { url, body }: FastifyRequest,
    call: Call,
    handle: (call: Call) => T | Promise<T>,
  ): Promise<T> {
    const { replies } = this.#store;
    const key = hashOf(`${url.split("?")[0]} ${header}`);
    const request = hashOf(JSON.stringify([url, body]));
    for (let first = this.#inFlight.get(key); first; first = this.#inFlight.get(key)) await first.catch(() => {});
    const earlier = replies.find(key);
    if (earlier?.request === request) return JSON.parse(earlier.reply) as T;
    if (earlier)
      throw new RespoolError(
        "KEY_REUSED",
        "That Idempotency-Key was used for a different request.",
        "Use a new key for each action.",
      );

    const remember = (result: unknown): void =>
      replies.put(key, { request, reply: JSON.stringify(result) }, Date.now());
    const attempt = async (): Promise<T> => {
      const result = await handle({ ...call, remember });
      if (!replies.find(key)) this.#store.transaction(() => remember(result));
      return result;
    };
    const running = attempt().finally(() => this.#inFlight.delete(key));
    this.#inFlight.set(key, running);
    return running;
  }
}

function systemUser(): string {
  try {
    return userInfo().username || "user";
  } catch {
    // A container may run as an id that has no name.
    return "user";
  }
}
