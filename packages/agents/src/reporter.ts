import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Client, RecordBody, RecordReply } from "@respool/client";
import { messageOf, systemCode, toRespoolError } from "@respool/model/errors";
import { gapFile } from "@respool/model/gaps";
import { within } from "./within.ts";

/** Milliseconds that an agent waits for one report, and for each after a failure. `RESPOOL_WAIT` sets the first. */
const PATIENCE = 5000;
const PATIENCE_IN_A_GAP = 1000;
const LASTING = ["FOLDER_SHARED", "FOLDER_MISSING", "FOLDER_MOVED", "FOLDER_REPLACED"];

export interface ReporterOptions {
  home: string;
  /** Gives a way to the home's daemon, starting it if none runs. */
  connect(): Promise<Pick<Client, "record">>;
}

/** `off` is for a folder that is no checkout. Only the first failure of a run has a `warning`. */
export type Outcome =
  { status: "recorded"; reply: RecordReply } | { status: "off" } | { status: "failed"; warning?: string };

/** A report without its rows. `rows` has all of them, for an agent that sends its own. `maxWait` is for a hook that its agent ends early. */
export type Moment = Omit<RecordBody, "rows"> & { rows?: readonly string[]; maxWait?: number };

/** Reports to the daemon, and never breaks its agent: it does not throw, and gives up after a bounded wait. */
export class Reporter {
  readonly #options: ReporterOptions;
  /** By conversation: the rows that the daemon has taken. */
  readonly #sent = new Map<string, readonly string[]>();

  constructor(options: ReporterOptions) {
    this.#options = options;
  }

  async report({ rows, maxWait = Number.POSITIVE_INFINITY, ...given }: Moment): Promise<Outcome> {
    const { home } = this.#options;
    const { RESPOOL_SESSION, RESPOOL_AUTHOR, RESPOOL_WAIT } = process.env;
    const report = { session: RESPOOL_SESSION || undefined, author: RESPOOL_AUTHOR || undefined, ...given };
    // A home that has never been used has no checkout, and needs no daemon to say so.
    if (!report.init && !existsSync(join(home, "store.db"))) return { status: "off" };

    const gap = gapFile(home, report.agent, report.id);
    const inGap = existsSync(gap);
    const patience = Math.min(maxWait, Number(RESPOOL_WAIT) > 0 ? Number(RESPOOL_WAIT) : PATIENCE);
    const wait = inGap ? Math.min(patience, Math.max(PATIENCE_IN_A_GAP, patience / 5)) : patience;
    const time = Date.now();
    try {
      return { status: "recorded", reply: await within(wait, (signal) => this.#send(report, rows, signal)) };
    } catch (error) {
      if (systemCode(error) === "NO_CHECKOUT" && !report.session) return { status: "off" };
      // These refusals last, so one line is enough to keep the warning from being repeated.
      const lasting = LASTING.includes(systemCode(error) ?? "") ? toRespoolError(error) : undefined;
      if (!(lasting && inGap)) noteGap(gap, { time, reason: messageOf(error), report });
      const next = lasting?.hint ?? "The agent goes on, and the gap will show in the log. Run `respool doctor`.";
      const warning = `Respool is not recording: ${messageOf(error)} ${next}`;
      return { status: "failed", warning: inGap ? undefined : warning };
    }
  }

  /** Sends only the rows that are new, unless earlier ones have changed or the daemon has forgotten them. */
  async #send(report: RecordBody, rows: readonly string[] | undefined, signal: AbortSignal): Promise<RecordReply> {
    const client = await this.#options.connect();
    signal.throwIfAborted();
    if (!rows) return client.record(report, { signal });
    const key = `${report.id} ${report.subagent}`;
    const sent = this.#sent.get(key) ?? [];
    const from = sent.every((text, index) => text === rows[index]) ? sent.length : 0;
    this.#sent.delete(key);
    const reply = await client
      .record({ ...report, rows: { from, texts: rows.slice(from) } }, { signal })
      .catch((error: unknown) =>
        systemCode(error) === "ROWS_MISSING"
          ? client.record({ ...report, rows: { from: 0, texts: [...rows] } }, { signal })
          : Promise.reject(error),
      );
    this.#sent.set(key, [...rows]);
    return reply;
  }
}

function noteGap(file: string, missed: object): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    appendFileSync(file, `${JSON.stringify(missed)}\n`, { mode: 0o600 });
  } catch {
    // The home itself is at fault, and the user is warned each time.
  }
}
