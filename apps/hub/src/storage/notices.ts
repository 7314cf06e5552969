import { randomBytes } from "node:crypto";
import pg from "pg";

const CHANNEL = "respool_hub";
const RETRY = 1000;
/** A connection that only listens would never learn that its other end has gone. */
const HEARTBEAT = 15_000;
/** A payload may have 8,000 bytes. */
const MOST_SESSIONS = 300;
const INVITES = "*";

/**
 * `LISTEN` and `NOTIFY` between hubs. A notice is sent after its commit and not in it, since PostgreSQL lets only one
 * transaction that notifies commit at a time.
 */
export class Notices {
  readonly #settings: pg.ClientConfig;
  readonly #pool: pg.Pool;
  readonly #self = randomBytes(8).toString("hex");
  readonly #due = new Set<string>();
  #sending: Promise<void> | undefined;
  #client: pg.Client | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(settings: pg.ClientConfig, pool: pg.Pool) {
    this.#settings = settings;
    this.#pool = pool;
  }

  /** Notices that come while one is on its way go together in the next. */
  send(session: string = INVITES): void {
    this.#due.add(session);
    this.#sending ??= this.#sendDue();
  }

  listen(heard: (session?: string) => void): void {
    const client = new pg.Client(this.#settings);
    this.#client = client;
    const lost = (): void => {
      if (this.#client !== client) return;
      void this.#hangUp();
      if (!this.#closed) this.#timer = setTimeout(() => this.listen(heard), RETRY);
    };
    client.on("error", lost).on("end", lost);
    client.on("notification", ({ payload = "" }) => {
      const [sender, ...sessions] = payload.split(" ");
      if (sender !== this.#self) for (const session of sessions) heard(session === INVITES ? undefined : session);
    });
    const start = async (): Promise<void> => {
      await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
      if (this.#client !== client) return;
      this.#timer = setInterval(() => client.query("SELECT 1").catch(lost), HEARTBEAT);
      heard();
    };
    start().catch(lost);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#sending, this.#hangUp()]);
  }

  async #sendDue(): Promise<void> {
    while (this.#due.size > 0) {
      const sessions = [...this.#due].slice(0, MOST_SESSIONS);
      for (const session of sessions) this.#due.delete(session);
      // The others look for themselves every second.
      await this.#pool
        .query("SELECT pg_notify($1, $2)", [CHANNEL, [this.#self, ...sessions].join(" ")])
        .catch(() => {});
    }
    this.#sending = undefined;
  }

  async #hangUp(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    clearTimeout(this.#timer);
    await client?.end().catch(() => {});
  }
}
