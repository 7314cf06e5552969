import { Client, findDaemon, type SessionClient, type StatusReply } from "@respool/client";
import type { Recording } from "../recording.ts";
import { counted, plain } from "./text.ts";

const KEY = "respool";
const NOT_RECORDING = "respool: not recording";
/** Milliseconds in which changes are gathered into one look, and between looks at peers, whose coming writes no op. */
const GATHER = 150;
const PEER_POLL = 3000;

/** Keeps Respool's line in Pi's footer up to date. It works in the background, and never starts a daemon. */
export class Footer {
  readonly #recording: Recording;
  readonly #closed = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  #due = Number.POSITIVE_INFINITY;
  #looking: Promise<void> = Promise.resolve();
  #isWatching = false;
  #shown: string | undefined;
  /** How many checkpoints there are, up to the op `through`. */
  #checkpoints: { count: number; through?: string } = { count: 0 };

  constructor(recording: Recording) {
    this.#recording = recording;
    if (!recording.ctx.hasUI) return;
    // A look that a stalled daemon holds up must not hold up the news of that.
    recording.onReport = () =>
      recording.status === "recorded"
        ? this.#lookIn(GATHER)
        : this.#show(recording.status === "off" ? undefined : NOT_RECORDING);
  }

  close(): void {
    this.#show(undefined);
    this.#closed.abort();
    clearTimeout(this.#timer);
  }

  #lookIn(delay: number): void {
    if (this.#closed.signal.aborted || this.#due <= performance.now() + delay) return;
    clearTimeout(this.#timer);
    this.#due = performance.now() + delay;
    this.#timer = setTimeout(() => {
      this.#looking = this.#looking.then(() => {
        this.#due = Number.POSITIVE_INFINITY;
        return this.#look().catch(() => this.#show(NOT_RECORDING));
      });
    }, delay).unref();
  }

  async #look(): Promise<void> {
    const recording = this.#recording;
    if (recording.status !== "recorded") return;
    const daemon = await findDaemon(recording.home);
    if (!daemon) return this.#show("respool: daemon stopped");
    const session = recording.sessionOn(new Client(daemon));
    if (!this.#isWatching) void this.#watch(session);
    const status = await session.status({ signal: this.#closed.signal });
    await this.#countCheckpoints(session);
    if (recording.status !== "recorded") return;
    this.#show(footerText(status, this.#checkpoints.count, recording.restoresFiles));
    if (status.shared) this.#lookIn(PEER_POLL);
  }

  async #watch(session: SessionClient): Promise<void> {
    this.#isWatching = true;
    try {
      for await (const _ of await session.events({}, { signal: this.#closed.signal })) this.#lookIn(GATHER);
    } catch {
      // The next look tells what became of the daemon.
    }
    this.#isWatching = false;
    this.#lookIn(PEER_POLL);
  }

  /** Reads only the ops that are new since the last count. */
  async #countCheckpoints(session: SessionClient): Promise<void> {
    const { through } = this.#checkpoints;
    let { count } = this.#checkpoints;
    let [newest, cursor]: (string | undefined)[] = [];
    do {
      const limit = through ? 20 : 1000;
      const { ops, next } = await session.log({ all: true, limit, cursor }, { signal: this.#closed.signal });
      const known = ops.findIndex(({ id }) => id === through);
      count += ops.slice(0, known < 0 ? undefined : known).filter(({ kind }) => kind === "snapshot.taken").length;
      newest ??= ops[0]?.id;
      cursor = (known < 0 && next) || undefined;
    } while (cursor);
    this.#checkpoints = { count, through: newest };
  }

  #show(text: string | undefined): void {
    if (this.#closed.signal.aborted || text === this.#shown) return;
    this.#shown = text;
    try {
      this.#recording.ctx.ui.setStatus(KEY, text);
    } catch {
      // Pi has dropped this conversation without a word.
    }
  }
}

function footerText(status: StatusReply, checkpoints: number, restoresFiles: boolean): string {
  const { branch, messages, shared, paused, peers, conflicts } = status;
  const parts = [
    branch !== "main" && plain(branch),
    counted(messages, "message"),
    counted(checkpoints, "checkpoint"),
    shared && (paused ? "sync paused" : counted(peers.filter(({ state }) => state === "connected").length, "peer")),
    conflicts.length > 0 && counted(conflicts.length, "conflict"),
    !restoresFiles && "tree off",
  ];
  return `respool: ${parts.filter(Boolean).join(" · ")}`;
}
