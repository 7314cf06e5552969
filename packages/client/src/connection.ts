import { type Failure, messageOf, RespoolError } from "@respool/model/errors";
import type { Progress, ProgressReply } from "./api/index.ts";
import { fetchTransport, type HttpReply, readText, type Transport } from "./transport.ts";

export interface ConnectionOptions {
  url: string;
  token: string;
  /** Defaults to `fetch`. */
  transport?: Transport;
}

export interface CallOptions {
  /** Cancels the call. A capture or a rewind that has not finished then changes nothing. */
  signal?: AbortSignal;
  /** A POST that is repeated with the same key acts once, and gets the first reply again. */
  idempotencyKey?: string;
  /** Called a few times a second while long work goes on. */
  onProgress?: (progress: Progress) => void;
}

export interface Call extends CallOptions {
  query?: object;
  body?: object;
}

const PROGRESS_INTERVAL = 200;

/** Sends requests to one daemon, and turns every failure into a `RespoolError`. */
export class Connection {
  readonly url: string;
  readonly #token: string;
  readonly #transport: Transport;

  constructor({ url, token, transport = fetchTransport }: ConnectionOptions) {
    this.url = url.replace(/\/+$/, "");
    this.#token = token;
    this.#transport = transport;
  }

  async json<T>(method: string, path: string, call: Call = {}): Promise<T> {
    const { status, body } = await this.#send(method, path, call, false);
    const text = await readText(body instanceof Uint8Array ? body : this.#guarded(body, call.signal));
    if (status >= 300) throw this.#refusal(status, text);
    return JSON.parse(text) as T;
  }

  /** The body of a successful reply, as it arrives. */
  async open(method: string, path: string, call: Call = {}): Promise<AsyncIterable<Uint8Array>> {
    const reply = await this.#send(method, path, call, true);
    const body = this.#guarded(reply.body, call.signal);
    if (reply.status >= 300) throw this.#refusal(reply.status, await readText(body));
    return body;
  }

  async #send(method: string, path: string, call: Call, streams: boolean): Promise<HttpReply> {
    const headers: Record<string, string> = { authorization: `Bearer ${this.#token}` };
    if (call.body) headers["content-type"] = "application/json";
    if (call.idempotencyKey) headers["idempotency-key"] = call.idempotencyKey;
    const [url, body] = [this.url + path + queryString(call.query ?? {}), JSON.stringify(call.body)];
    const stopPolling = call.onProgress && this.#pollProgress(headers, call.onProgress);
    try {
      return await this.#transport({ method, url, headers, body, signal: call.signal, streams });
    } catch (cause) {
      throw this.#interrupted(cause, call.signal);
    } finally {
      stopPolling?.();
    }
  }

  async *#guarded(body: HttpReply["body"], signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    try {
      yield* body instanceof Uint8Array ? [body] : body;
    } catch (cause) {
      throw this.#interrupted(cause, signal);
    }
  }

  #pollProgress(headers: Record<string, string>, onProgress: (progress: Progress) => void): () => void {
    const id = Math.random().toString(36).slice(2);
    headers["respool-progress"] = id;
    let stopped = false;
    const poll = async (): Promise<void> => {
      // The call itself reports a daemon that has gone.
      const reply = await this.json<ProgressReply>("GET", `/v1/progress/${id}`).catch(() => undefined);
      if (stopped) return;
      if (reply?.progress) onProgress(reply.progress);
      timer = setTimeout(poll, PROGRESS_INTERVAL);
    };
    let timer = setTimeout(poll, PROGRESS_INTERVAL);
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }

  #interrupted(cause: unknown, signal?: AbortSignal): RespoolError {
    if (signal?.aborted) {
      return new RespoolError("CANCELLED", "Cancelled.", "Run `respool status` to see where things stand.", { cause });
    }
    return new RespoolError(
      "DAEMON_UNREACHABLE",
      `The daemon at ${this.url} did not answer: ${messageOf(cause)}.`,
      "Run `respool status` to start it again and see where things stand.",
      { cause },
    );
  }

  #refusal(status: number, text: string): RespoolError {
    try {
      const { code, message, hint } = (JSON.parse(text) as { error: Failure }).error;
      if (code && message) return new RespoolError(code, message, hint);
    } catch {
      // Not our daemon's reply; described below.
    }
    const message = `${this.url} answered ${status}, and not as a Respool daemon does.`;
    return new RespoolError("DAEMON_UNREACHABLE", message, "Run `respool doctor`.");
  }
}

function queryString(query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return given.length === 0 ? "" : `?${given.map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join("&")}`;
}
