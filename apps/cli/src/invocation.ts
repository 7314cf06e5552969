import { resolve } from "node:path";
import { isatty } from "node:tty";
import { type CallOptions, type Client, connect, RespoolError, type SessionClient } from "@respool/client";
import type { GlobalOptions } from "./global-options.ts";
import { Output } from "./terminal/output.ts";
import { ProgressLine } from "./terminal/progress.ts";
import type { Text } from "./terminal/text.ts";
import { warningLine } from "./views/notices.ts";

/** One run of the command line: where it acts, as whom, and its way to the daemon and the terminal. */
export class Invocation {
  readonly out: Output;
  readonly err: Output;
  readonly #globals: GlobalOptions;
  readonly #cancel = new AbortController();
  #client: Client | undefined;
  #pinned: string | undefined;

  constructor(globals: GlobalOptions) {
    this.#globals = globals;
    this.out = new Output(() => process.stdout, isatty(1), globals);
    this.err = new Output(() => process.stderr, isatty(2), globals);
    this.cancelOn("SIGINT");
  }

  /** Makes these signals cancel calls, as Ctrl-C does, in place of ending the process. So clean-up gets to run. */
  cancelOn(...signals: NodeJS.Signals[]): void {
    for (const signal of signals) process.on(signal, () => this.#cancel.abort());
  }

  get json(): boolean {
    return this.#globals.json ?? false;
  }

  /** Whether a person can be asked. Prompts are drawn on stderr. */
  get interactive(): boolean {
    return !this.json && isatty(0) && this.err.isTerminal && process.env.TERM !== "dumb";
  }

  get author(): string | undefined {
    return this.#globals.author ?? (process.env.RESPOOL_AUTHOR || undefined);
  }

  /** The session that was named or pinned, if any. */
  get sessionId(): string | undefined {
    return this.#pinned ?? (this.#globals.session || process.env.RESPOOL_SESSION || undefined);
  }

  /** The branch that was named, if any. */
  get branch(): string | undefined {
    return this.#globals.branch;
  }

  get cwd(): string {
    return resolve(startingFolder(), this.#globals.C ?? ".");
  }

  /** An argument as an absolute path. */
  path(given: string): string {
    return resolve(this.cwd, given);
  }

  /** Keeps later calls on this session, even if another becomes the folder's most recently active. */
  pin(session: string): void {
    this.#pinned = session;
  }

  /** Pins the session that the daemon would choose now, unless one is named already. */
  async pinCurrent(): Promise<void> {
    if (this.sessionId) return;
    const query = { cwd: this.cwd, limit: 1 };
    const { sessions } = await this.withClient((client, options) => client.sessions(query, options));
    this.#pinned = sessions[0]?.id;
  }

  /** The same run, acting in another folder and session. */
  within(dir: string, session: string): Invocation {
    return new Invocation({ ...this.#globals, C: dir, session, branch: undefined });
  }

  /** The home's daemon, which is started if none runs. */
  async client(): Promise<Client> {
    this.#client ??= await this.cancellable(connect({ onOutdated: (warning) => void this.warn(warning) }));
    return this.#client;
  }

  /** For after the daemon has been stopped. */
  reconnect(): void {
    this.#client = undefined;
  }

  sessionOn(client: Client): SessionClient {
    return client.session(this.sessionId ?? "current", { cwd: this.cwd, branch: this.branch, author: this.author });
  }

  /** Calls the daemon, showing its progress. Ctrl-C cancels the call. */
  async withClient<T>(call: (client: Client, options: CallOptions) => Promise<T>): Promise<T> {
    const client = await this.client();
    const progress = new ProgressLine(this.err);
    try {
      return await call(client, { signal: this.#cancel.signal, onProgress: (step) => progress.show(step) });
    } finally {
      progress.clear();
    }
  }

  withSession<T>(call: (session: SessionClient, options: CallOptions) => Promise<T>): Promise<T> {
    return this.withClient((client, options) => call(this.sessionOn(client), options));
  }

  /** Stops waiting at Ctrl-C, for work that takes no signal. */
  cancellable<T>(work: Promise<T>): Promise<T> {
    const { signal } = this.#cancel;
    return new Promise((resolve, reject) => {
      const cancel = (): void => reject(cancelled());
      if (signal.aborted) cancel();
      signal.addEventListener("abort", cancel);
      work.then(resolve, reject).finally(() => signal.removeEventListener("abort", cancel));
    });
  }

  warn(...warnings: Text[]): Promise<void> {
    return this.err.print(warnings.map(warningLine));
  }
}

export function cancelled(): RespoolError {
  return new RespoolError("CANCELLED", "Cancelled.", "Run `respool status` to see where things stand.");
}

/** A shell still knows the name of a working directory that was deleted, and a rewind can bring it back. */
function startingFolder(): string {
  try {
    return process.cwd();
  } catch (cause) {
    if (process.env.PWD) return process.env.PWD;
    throw new RespoolError("FOLDER_MISSING", "The working directory is gone.", "Change to another, and use `-C`.", {
      cause,
    });
  }
}
