import { listed, messageOf, RespoolError } from "@respool/model";
import { type FolderRow, isLoss, type Log, type Work } from "@respool/store";
import {
  type Copies,
  checkCopies,
  hasDamagedStats,
  type Ledger,
  type PackFault,
  Rows,
  unlistedSessions,
} from "@respool/store/repair";
import type { Engine } from "../../engine.ts";
import { strandedCheckouts, treesOf } from "./checkouts.ts";
import { wrongHoldings } from "./holdings.ts";
import { Losses } from "./losses.ts";
import { verifyPoints } from "./points.ts";
import { counted, type Problem, Problems, Reach, short } from "./problems.ts";
import { rebuildIndex } from "./rebuild.ts";
import { type Review, reviewLog } from "./review-log.ts";

const SALVAGE = "Run `respool verify --repair` at a command line, which copies all that can be read into a new file.";
const TRY_AGAIN = "Check that the home's disk has room and is writable, and repair again.";
const OPS_GONE =
  "No sound copy was found. Connect a peer of the session, and repair again. Until then, `respool materialize` and " +
  "`respool context` still give the points that they can, and `respool init` starts a new session in the folder.";

/** What a session needs mended. */
export type Ailment = "documents" | "index" | "checkouts" | "holdings";

/** All that one check has found, for a person and for a repair. */
export class Check {
  readonly problems = new Problems();
  readonly counts = { sessions: 0, ops: 0, objects: 0, absent: 0 };
  readonly ailing = new Map<Log, Set<Ailment>>();
  /** Those whose captures lack something. */
  readonly folders: FolderRow[] = [];
  /** Nothing can be mended in place then. */
  isFileDamaged = false;
  hasDamagedStats = false;
  unlisted: string[] = [];
  content: { copies: Copies; losses: Losses } | undefined;
  readonly #engine: Engine;
  readonly #ledger: Ledger;
  readonly #work: Work;

  constructor(engine: Engine, ledger: Ledger, work: Work) {
    this.#engine = engine;
    this.#ledger = ledger;
    this.#work = work;
  }

  /** Each part goes on whatever the others meet. */
  async run(rebuild: boolean): Promise<void> {
    const { store, replica, folders } = this.#engine;
    this.#work.begin("Checking the database");
    store.sessions.forgetRows();
    store.objects.distrust();
    const faults = store.check();
    this.isFileDamaged = faults.length > 0;
    if (this.isFileDamaged) {
      const message = `${store.database.path} is damaged, and takes no more writes. SQLite reports: ${listed(faults)}.`;
      this.problems.add({ kind: "database", message }, SALVAGE);
    }
    const rebuilds = rebuild && !this.isFileDamaged;
    // The checks below name whatever damage stops this.
    await replica
      .fold()
      .catch((error: unknown) => (isLoss(error) || this.isFileDamaged ? undefined : Promise.reject(error)));
    if (rebuilds) {
      store.transaction(() => store.folders.forgetStats());
      for (const folder of folders.all()) folder.forgetStats();
    }

    const logs: Log[] = [];
    await this.#part("database", "The list of sessions", async () => {
      this.#checkTables();
      // Oldest first, so that a rebuild keeps the order of activity.
      for (const { id } of store.sessions.byActivity().reverse()) logs.push(store.sessions.get(id));
    });
    this.counts.sessions = logs.length;
    for (const log of logs) await this.#part("index", `Session ${log.id}`, () => this.#checkLog(log, rebuilds), log);
    await this.#part("database", "The objects", () => this.#checkContent(logs));
  }

  async #part(kind: Problem["kind"], name: string, check: () => Promise<void>, log?: Log): Promise<void> {
    try {
      await check();
    } catch (error) {
      this.#work.throwIfCancelled();
      // A disk that is full or refuses to be read says nothing of what is on it.
      const isOfSystem = error instanceof RespoolError ? error.code === "STORE_FAILED" : "syscall" in Object(error);
      if (isOfSystem && !this.isFileDamaged) throw error;
      if (log) this.#ails(log, "index");
      const problem = { kind, message: `${name} cannot be checked: ${messageOf(error)}`, subject: log?.id };
      this.problems.add(problem, this.isFileDamaged ? SALVAGE : OPS_GONE);
    }
  }

  #checkTables(): void {
    const { database } = this.#engine.store;
    this.unlisted = unlistedSessions(database);
    for (const id of this.unlisted)
      this.problems.add(
        { kind: "index", subject: id, message: `The store has lost its row for session ${id}.` },
        TRY_AGAIN,
      );
    this.hasDamagedStats = hasDamagedStats(database);
    if (this.hasDamagedStats)
      this.problems.add({ kind: "cache", message: "The cache of files' stats is damaged." }, TRY_AGAIN);
  }

  async #checkLog(log: Log, rebuild: boolean): Promise<void> {
    const { store } = this.#engine;
    const work = this.#work;
    work.begin(rebuild ? "Rebuilding points" : "Checking points");
    let [wrong, isBeyondIndex]: [string | undefined, boolean] = [undefined, false];
    await reviewLog(this.#engine, log, { ledger: this.#ledger, work, withTexts: rebuild }, (review) => {
      this.#reportDocuments(log, review);
      isBeyondIndex = review.gone.size > 0;
      const { size } = review.unindexed;
      const refusal = rebuild ? rebuildIndex(store, log, review, false) : undefined;
      if (refusal) wrong = `nothing was rebuilt, because ${refusal.reason}`;
      else if (rebuild) return;
      else if (size > 0 && !log.waiting.hasSetAside) wrong = `it lacks ${counted(size, "op")}`;
      else if (review.foreign > 0) wrong = `it has ${counted(review.foreign, "row")} of no op`;
    });
    const found = await verifyPoints(store, log, work);
    this.counts.ops += log.index.count();
    if ((wrong ?? found) && !isBeyondIndex) {
      const reach = new Reach();
      let isAfter = false;
      for (const id of found?.from ? log.index.all() : []) {
        isAfter ||= id === found?.from;
        if (isAfter) reach.add(log.id, id);
      }
      const message = `The index of session ${log.id} is damaged: ${[wrong, found?.what].filter(Boolean).join(", and ")}.`;
      this.#report(log, "index", { kind: "index", message, ...reach.fields }, OPS_GONE);
    }
    const rows = new Rows(store.database, log.id);
    if (rows.mendJson(true) || strandedCheckouts(store, log).length > 0) {
      const message = `The record of where a checkout of session ${log.id} stands, or of a peer, is damaged.`;
      // A peer may have the op at which it stood.
      if (store.shares.find(log.id)) this.#ails(log, "index");
      this.#report(log, "checkouts", { kind: "checkout", message }, OPS_GONE);
    }
  }

  #reportDocuments(log: Log, { damaged, strays, altered, unwritten, gone }: Review): void {
    const reachOf = (ids: Iterable<string>): Reach["fields"] => {
      const reach = new Reach();
      for (const id of ids) reach.add(log.id, id);
      return reach.fields;
    };
    const ids = [...damaged, ...strays];
    const faults = [
      ids.length > 0 && `its Automerge document ${listed(ids)} is damaged`,
      altered.length > 0 && `its journal has ${counted(altered.length, "damaged row")}`,
      unwritten.size > 0 && `only its index still holds ${counted(unwritten.size, "op")}`,
    ].filter(Boolean);
    if (faults.length > 0) {
      const message = `Session ${log.id} cannot be synced whole: ${faults.join(", and ")}.`;
      this.#report(log, "documents", { kind: "document", message, ...reachOf(unwritten.keys()) }, TRY_AGAIN);
    }
    if (gone.size === 0) return;
    const message = `Session ${log.id} has no sound copy of ${counted(gone.size, "op")}, in its documents or its index.`;
    this.#report(log, "index", { kind: "op", message, ...reachOf(gone.keys()) }, OPS_GONE);
  }

  async #checkContent(logs: readonly Log[]): Promise<void> {
    const { store } = this.#engine;
    const work = this.#work;
    work.begin("Checking objects");
    const copies = await checkCopies(store, this.#ledger, work);
    const losses = new Losses(store, this.#ledger, copies.unreadable, work);
    this.content = { copies, losses };
    this.counts.objects = copies.count;
    for (const fault of copies.packs)
      this.problems.add({ kind: "pack", subject: fault.name, message: describePack(fault) }, TRY_AGAIN);

    work.begin("Checking what points need", this.counts.ops);
    for (const log of logs) {
      const check = async (): Promise<void> => {
        if (!(await losses.inSession(log)) && !this.ailing.get(log)?.has("index")) await this.#checkHoldings(log);
      };
      await this.#part("index", `Session ${log.id}`, check, log);
    }
    for (const folder of store.folders.all())
      if (await losses.inFolder(folder.dir, treesOf(store, folder))) this.folders.push(folder);
    losses.report(this.problems);
    this.counts.absent = losses.absent.size;

    const spare: string[] = [];
    let count = 0;
    for (const hash of copies.rows.keys()) if (!losses.lost.has(hash) && count++ < 3) spare.push(short(hash));
    if (count === 0) return;
    const message = `The store has ${counted(count, "damaged row")} of chunks, spare copies or unneeded objects: ${spare.join(", ")}.`;
    this.problems.add({ kind: "object", message }, TRY_AGAIN);
  }

  async #checkHoldings(log: Log): Promise<void> {
    const { store } = this.#engine;
    if (!store.shares.find(log.id)) return;
    for await (const hash of wrongHoldings(store, log, this.#work)) {
      const message = `The list of what the peers of session ${log.id} can fetch is wrong about object ${hash}.`;
      return this.#report(log, "holdings", { kind: "cache", message }, TRY_AGAIN);
    }
  }

  #report(log: Log, ailment: Ailment, problem: Omit<Problem, "hint">, beyond: string): void {
    this.#ails(log, ailment);
    this.problems.add({ ...problem, subject: log.id }, this.isFileDamaged ? SALVAGE : beyond);
  }

  #ails(log: Log, ailment: Ailment): void {
    this.ailing.set(log, (this.ailing.get(log) ?? new Set<Ailment>()).add(ailment));
  }
}

function describePack({ path, state, damaged }: PackFault): string {
  const objects = damaged > 0 ? `, and ${counted(damaged, "object")} in it cannot be read` : "";
  const faults: Record<PackFault["state"], string> = {
    missing: "is missing",
    cut: "is cut short, or its end is damaged",
    index: `has a damaged index${objects}`,
    records: `is damaged${objects}`,
    unnamed: "is on disk, but the store does not name it",
  };
  return `The pack ${path} ${faults[state]}.`;
}
