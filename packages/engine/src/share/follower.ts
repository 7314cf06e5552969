import { messageOf } from "@respool/model";
import { type Log, Work } from "@respool/store";
import type { Call } from "../call.ts";
import type { Engine, Following } from "../engine.ts";
import { hasUnwritten, mayFollow, tryToFollow } from "../move/follow.ts";
import { afterCapture } from "../record/after-capture.ts";
import { Scope } from "../scope.ts";
import { QuietTimer } from "./quiet-timer.ts";

/** Where every capture scans, scanning takes at most this share of the time. */
const SCAN_SHARE = 0.1;

/** Follows and captures in the background, taking its turn in each folder like any call. */
export class Follower implements Following {
  readonly problems = new Map<string, string>();
  readonly #engine: Engine;
  readonly #closing = new AbortController();
  /** By session and folder: a follow that has not begun. */
  readonly #due = new Set<string>();
  readonly #running = new Set<Promise<void>>();
  readonly #timers = new Map<string, QuietTimer>();
  readonly #grown = new Set<Log>();
  /** By session and folder: the version of the session's claims at the last follow. */
  readonly #claimsSeen = new Map<string, number>();

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.store.sessions.on("grew", (log) => this.wake(log));
  }

  async resume(): Promise<void> {
    for (const { session } of this.#engine.store.shares.all())
      await this.attend(this.#engine.store.sessions.get(session));
  }

  async attend(log: Log): Promise<void> {
    const { store, replica, folders } = this.#engine;
    const network = await replica.network();
    network.followed = (session) => this.#followAll(store.sessions.get(session));
    await network.exchange(log.id);
    const isShared = store.shares.find(log.id) !== undefined;
    for (const scope of this.#scopesOf(log)) {
      const { id, dir } = scope.at ?? { id: "", dir: "" };
      if (isShared === this.#timers.has(id)) continue;
      this.leave({ id, dir });
      if (!isShared) continue;
      const timer = new QuietTimer(() => this.#capture(log, id));
      folders.listen(dir, () => timer.stir());
      this.#timers.set(id, timer);
      // Watching starts with a capture, which also takes in what changed while no daemon ran.
      this.#capture(log, id);
    }
  }

  leave({ id, dir }: { id: string; dir: string }): void {
    this.#timers.get(id)?.stop();
    if (this.#timers.delete(id)) this.#engine.folders.listen(dir, undefined);
  }

  wake(log: Log): void {
    if (this.#grown.has(log)) return;
    this.#grown.add(log);
    // After the reply of the call that made it grow.
    setImmediate(() => this.#followGrown(log));
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const timer of this.#timers.values()) timer.stop();
    await Promise.all(this.#running);
  }

  #scopesOf(log: Log): Scope[] {
    const { folders } = this.#engine.store;
    const live = folders.checkoutsOf(log.id).filter((checkout) => checkout.live);
    return live.map(({ branch, folder }) => new Scope(this.#engine, log, branch, folders.find(folder) ?? null));
  }

  async #followGrown(log: Log): Promise<void> {
    // A backlog is joined once, and not after each part of it.
    await this.#engine.replica.fetched(log.id);
    this.#grown.delete(log);
    await this.#followAll(log);
  }

  #followAll(log: Log): Promise<void> {
    return this.#inBackground("", async () => {
      await Promise.all(this.#scopesOf(log).map((scope) => this.#follow(scope)));
    });
  }

  /** Resolves once what has arrived so far is in the folder, or cannot be put there. */
  #follow(scope: Scope): Promise<void> {
    const key = `${scope.log.id} ${scope.at?.id}`;
    return this.#inBackground(scope.at?.id ?? "", async () => {
      // Content that was withheld may have come.
      const mayHaveCome = (): boolean =>
        this.#timers.has(scope.at?.id ?? "") && (this.#claimsSeen.get(key) ?? 0) !== scope.log.claims.version;
      if (!(scope.isBehind || (mayHaveCome() && hasUnwritten(scope))) || !mayFollow(scope)) return;
      const isFirst = !this.#due.has(key);
      this.#due.add(key);
      await scope
        .exclusive(async (folder) => {
          if (!isFirst) return;
          this.#due.delete(key);
          const unwritten = mayHaveCome();
          if (unwritten && mayFollow(scope)) this.#claimsSeen.set(key, scope.log.claims.version);
          await tryToFollow(scope, folder, this.#callFor(scope), { unwritten });
        })
        .finally(() => scope.log.isRemoved && this.#due.delete(key));
    });
  }

  #capture(log: Log, folder: string): void {
    void this.#inBackground(folder, async () => {
      const [scope, timer] = [this.#scopesOf(log).find(({ at }) => at?.id === folder), this.#timers.get(folder)];
      if (!scope) return;
      // The end of a lease captures, but the edits after it may already have been heard.
      if (this.#engine.leases.in(folder).length > 0) return timer?.stir();
      const started = performance.now();
      let watched = false;
      try {
        watched = await afterCapture(scope, this.#callFor(scope), {}, (_, open) => open?.scanReason === undefined);
        // What has changed may be what was in the way.
        if (hasUnwritten(scope))
          await scope.exclusive((open) => tryToFollow(scope, open, this.#callFor(scope), { unwritten: true }));
      } finally {
        // With no events to go by, or with a follow that failed, look again.
        if (!watched || (scope.isBehind && mayFollow(scope))) timer?.stir((performance.now() - started) / SCAN_SHARE);
      }
    });
  }

  #callFor({ engine: { store }, log, at }: Scope): Call {
    const author = (at && store.worktrees.in(at.id)?.name) ?? store.shares.find(log.id)?.author ?? "outside";
    return { author, work: new Work(this.#closing.signal) };
  }

  /** Nobody waits for this work, so its failure is kept for `status`. */
  #inBackground(folder: string, task: () => Promise<void>): Promise<void> {
    if (this.#closing.signal.aborted) return Promise.resolve();
    const running = task()
      .catch((error: unknown) => void this.problems.set(folder, messageOf(error)))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
    return running;
  }
}
