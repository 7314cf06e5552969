import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Moment, type Outcome, Reporter } from "@respool/agents/reporter";
import { type Client, connect, defaultHome, type RecordReply, RespoolError, type SessionClient } from "@respool/client";
import { readDaemonInfo } from "@respool/client/home";
import { conversationIn } from "./origin.ts";
import type { Bequest } from "./process-state.ts";
import { type Stored, storedIn } from "./stored.ts";
import { say } from "./ui/say.ts";

type Details = Pick<Moment, "call" | "at" | "tell" | "init">;

/** One Pi conversation as the daemon knows it: its reports, in order, and the op that each entry is tied to. */
export class Recording {
  readonly ctx: ExtensionContext;
  readonly home = defaultHome();
  /** Pi's id for the conversation. */
  readonly id: string;
  /** Ops by entry id. */
  readonly ties = new Map<string, string>();
  /** How the latest report went. */
  status: Outcome["status"] | undefined;
  /** The latest reply. */
  place: RecordReply | undefined;
  /** Set while Pi is being brought to where the log already is. */
  isFollowing = false;
  isClosed = false;
  /** Called after each report. */
  onReport: () => void = () => {};

  readonly #pi: ExtensionAPI;
  readonly #reporter = new Reporter({ home: this.home, connect: () => connect({ home: this.home }) });
  readonly #origin: Pick<Moment, "forkOf" | "session" | "author">;
  readonly #texts = new WeakMap<object, string>();
  /** The ties that Pi's session holds, and the Respool session that they are to. */
  readonly #stored = new Map<string, string>();
  #tiedTo: string | undefined;
  #restoresFiles = true;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, bequest?: Bequest) {
    this.#pi = pi;
    this.ctx = ctx;
    this.id = ctx.sessionManager.getSessionId();
    for (const entry of ctx.sessionManager.getEntries()) {
      this.#restoresFiles = storedIn(entry, "respool-tree")?.restoresFiles ?? this.#restoresFiles;
      const { conversation, session, ties = {} } = storedIn(entry, "respool-ties") ?? {};
      if (conversation !== this.id) continue;
      this.#tieTo(session);
      for (const [row, op] of Object.entries(ties)) for (const map of [this.ties, this.#stored]) map.set(row, op);
    }
    const { restoresFiles, ...origin } = bequest ?? {
      forkOf: conversationIn(ctx.sessionManager.getHeader()?.parentSession),
      restoresFiles: this.#restoresFiles,
    };
    this.#origin = origin;
    this.restoresFiles = restoresFiles;
  }

  /** Whether `/tree` and fork move the files too. */
  get restoresFiles(): boolean {
    return this.#restoresFiles;
  }

  set restoresFiles(restoresFiles: boolean) {
    if (restoresFiles !== this.#restoresFiles) this.store("respool-tree", { restoresFiles });
    this.#restoresFiles = restoresFiles;
  }

  /** Reports a moment, after all earlier ones. The wait is bounded, and the user is warned of a failure. */
  report(event: Moment["event"], details: Details = {}): Promise<Outcome> {
    const outcome = this.#queue.then(() => this.#send(event, details));
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  /** Brings the log up to date, for work that needs the daemon. `undefined` outside a checkout. */
  async reach(): Promise<SessionClient | undefined> {
    // In a gap, a report would not wait for a daemon to start.
    if (this.status === "failed" && !readDaemonInfo(this.home)) await connect({ home: this.home });
    const { status } = await this.report(this.status === "off" ? "start" : "rows");
    if (status === "off") return undefined;
    if (status === "recorded") return this.sessionOn(await connect({ home: this.home }));
    throw new RespoolError(
      "DAEMON_UNREACHABLE",
      "Respool is not recording, so nothing was done.",
      "Run `respool doctor`.",
    );
  }

  /** This conversation's session, acted on as its author. */
  sessionOn(client: Client): SessionClient {
    if (!this.place) throw new Error("The conversation has not been recorded yet.");
    const { session, author, dir } = this.place;
    return client.session(session, { author, checkout: dir });
  }

  store<Type extends keyof Stored>(type: Type, data: Stored[Type]): void {
    this.#pi.appendEntry(type, data);
  }

  /** Puts the new ties in Pi's session. Pi forgets a navigation unless an entry follows it, which is what `always` is for. */
  storeTies(always = false): void {
    const fresh = [...this.ties].filter(([row, op]) => this.#stored.get(row) !== op);
    if (!this.#tiedTo || this.isClosed || (fresh.length === 0 && !always)) return;
    this.store("respool-ties", { conversation: this.id, session: this.#tiedTo, ties: Object.fromEntries(fresh) });
    for (const [row, op] of fresh) this.#stored.set(row, op);
  }

  close(): void {
    this.isClosed = true;
  }

  async #send(event: Moment["event"], details: Details): Promise<Outcome> {
    // Outside a checkout, one look for each prompt is enough to notice `respool init`.
    if (this.isClosed || (this.status === "off" && event !== "start" && event !== "prompt")) return { status: "off" };
    // A reply is sent only once all its tools have run, so that it finds the capture from before each.
    const rows = details.call ? undefined : this.#rows();
    const origin = this.place ? {} : this.#origin;
    const moment: Moment = { agent: "pi", id: this.id, cwd: this.ctx.cwd, event, rows, ...origin, ...details };
    const outcome = await this.#reporter.report(moment);
    if (this.isClosed) return outcome;
    this.status = outcome.status;
    if (outcome.status === "failed" && outcome.warning) say(this.ctx, outcome.warning, "warning");
    if (outcome.status === "recorded") {
      this.place = outcome.reply;
      this.#tieTo(outcome.reply.session);
      for (const { row, op } of outcome.reply.ties) this.ties.set(row, op);
    }
    this.onReport();
    return outcome;
  }

  #tieTo(session: string | undefined): void {
    if (session !== this.#tiedTo) for (const map of [this.ties, this.#stored]) map.clear();
    this.#tiedTo = session;
  }

  #rows(): string[] {
    const { sessionManager } = this.ctx;
    const header = sessionManager.getHeader();
    return [...(header ? [header] : []), ...sessionManager.getEntries()].map((entry) => {
      const text = this.#texts.get(entry) ?? JSON.stringify(entry);
      this.#texts.set(entry, text);
      return text;
    });
  }
}
