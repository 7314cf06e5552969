import {
  Candidates,
  type Change,
  conflictOf,
  type Entry,
  type Hash,
  hashOf,
  type Named,
  type OpId,
  objectsOfEntry,
  objectsOfTree,
  readOp,
  Similarity,
  type Trees,
} from "@respool/model";
import { type HeldRow, isLoss, type Log, Work } from "@respool/store";
import { listHoldings } from "@respool/sync";
import { LRUCache } from "lru-cache";
import { OUTSIDE } from "../call.ts";
import type { Engine, Screener } from "../engine.ts";
import { Turns } from "../turns.ts";
import { claim } from "./claim.ts";
import { isTemplate, secretByName } from "./secret-names.ts";

const OPS_AT_ONCE = 200;
/** A restart looks at these ops again. */
const MOST_UNLISTED = 100;
/** About 10 MB. A session's holdings remember the rest. */
const CACHED_VERDICTS = 50_000;

/** One version of a file that an op or a tree names, and the versions that it may have been made from. */
interface Sighting {
  hash: Hash;
  path: string;
  sources: readonly Hash[];
  /** Whether it resembles a held file that its op replaces or removes, as after a rename and an edit. */
  resemblesHeld?: () => boolean;
}

/**
 * Decides which of this home's files a session's peers can get. Peers are served only from the session's holdings, and
 * this looks at each file before it is added to them, so there is no moment at which a secret could be fetched.
 */
export class Screening implements Screener {
  readonly #engine: Engine;
  readonly #turns = new Turns();
  /** By hash, and by the values that were sought in it: why the content looks like a secret, or "". */
  readonly #verdicts = new LRUCache<Hash, string>({ maxSize: CACHED_VERDICTS, sizeCalculation: () => 1 });
  /** The number of each session's last op that was looked at. It only saves work: the holdings never rely on it. */
  readonly #screened = new WeakMap<Log, number>();
  #search: typeof import("./secret-content.ts").secretInContent | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  run(log: Log, work: Work): Promise<void> {
    return this.#turns.run(log.id, async () => {
      for (let rebuilds = -1; rebuilds !== log.rebuilds; ) {
        rebuilds = log.rebuilds;
        const upTo = await this.#screenAfter(log, log.holdings.listed, work);
        // A rebuild numbers the ops anew.
        await listHoldings(this.#engine.store, log, work, () => (rebuilds === log.rebuilds ? upTo : 0));
      }
    });
  }

  async catchUp(log: Log): Promise<void> {
    if (!this.#engine.store.shares.find(log.id)) return;
    const [listed, work] = [log.holdings.listed, new Work()];
    const after = Math.max(listed, this.#screened.get(log) ?? 0);
    // Listing takes two commits, which a checkpoint can mostly leave to the first request of a peer.
    const task =
      after - listed > MOST_UNLISTED
        ? this.run(log, work)
        : this.#turns.run(log.id, () => this.#screenAfter(log, after, work));
    await task.catch(() => {});
  }

  async harmlessIn(log: Log, tree: Hash, work: Work): Promise<Iterable<Hash>> {
    const { trees } = this.#engine.store;
    const secrets = new Set<Hash>();
    for (const { hash, path } of sightingsIn(trees, tree)) {
      if (secretByName(path) ?? (await this.#byContent(log, hash, work))) secrets.add(hash);
      await work.advance();
    }
    function* harmless(): Generator<Hash> {
      for (const [hash] of objectsOfTree(trees, tree, new Set()))
        if (!secrets.has(hash) && !log.held.find(hash) && !log.claims.on(hash)) yield hash;
    }
    return harmless();
  }

  announce(log: Log): void {
    const { store } = this.#engine;
    const share = store.shares.find(log.id);
    if (!share) return;
    const withheld = log.held.all().filter(({ hash }) => !log.claims.on(hash));
    const peers = log.claims.isEmpty ? [] : store.shares.peers(log.id);
    const onlyReads = peers.length > 0 && peers.every(({ url, readOnly }) => url !== null && readOnly);
    const released = onlyReads ? [] : log.claims.untrue();
    if (withheld.length + released.length === 0) return;
    store.transaction(() => {
      claim(this.#engine, log, share.author, "content.withheld", withheld);
      claim(this.#engine, log, share.author, "content.released", released);
    });
  }

  /** Gives the number of the last op that it looked at. */
  async #screenAfter(log: Log, seq: number, work: Work): Promise<number> {
    const upTo = log.index.last()?.seq ?? 0;
    for (let after = seq; after < upTo; ) {
      const { ids, last = upTo } = log.index.namingObjects(after, upTo, OPS_AT_ONCE);
      for (const id of ids) await this.#screen(log, work, () => sightingsAt(log, id));
      await work.advance(0);
      after = last;
    }
    if (!log.isRemoved && (seq < upTo || this.#screened.get(log) !== upTo)) this.announce(log);
    this.#screened.set(log, upTo);
    return upTo;
  }

  /** Names come first, so that a copy is known for one wherever it sorts. */
  async #screen(log: Log, work: Work, sightings: () => Iterable<Sighting>): Promise<void> {
    const { store } = this.#engine;
    const { objects } = store;
    const keep = (row: HeldRow): void => store.transaction(() => log.held.add(row), false);
    for (const { hash, path } of sightings()) {
      const kind = secretByName(path);
      if (kind && !log.held.isAllowed(path) && this.#isOurs(log, hash) && objects.size(hash) > 0)
        keep({ hash, path, reason: `its name is that of ${kind}`, lasts: 1 });
      await work.advance(0);
    }
    for (const sighting of sightings()) {
      const { hash, path } = sighting;
      const absence = objects.absences.isPurged(hash) ? "purged" : objects.absence(hash);
      if (absence) this.#admit(log, sighting, absence === "withheld" ? "content.withheld" : "content.purged");
      else if (this.#isOurs(log, hash)) {
        const verdict = await this.#judge(log, sighting, work);
        if (verdict) keep({ hash, path, ...verdict });
      }
      await work.advance();
    }
    await work.advance(0);
  }

  /** Whether it is here, and no peer can have had it from here yet. */
  #isOurs(log: Log, hash: Hash): boolean {
    const { objects } = this.#engine.store;
    return !log.holdings.has(hash) && objects.describe(hash) !== undefined && !objects.absences.isPurged(hash);
  }

  /** Content may be absent through another session's doing, and peers must not wait for it in this one. */
  #admit(log: Log, file: Sighting, kind: "content.withheld" | "content.purged"): void {
    const { store } = this.#engine;
    if (log.claims.on(file.hash)) return;
    const author = store.shares.find(log.id)?.author ?? OUTSIDE.author;
    store.transaction(() => claim(this.#engine, log, author, kind, [file]), false);
  }

  async #judge(
    log: Log,
    { hash, path, sources, resemblesHeld }: Sighting,
    work: Work,
  ): Promise<Pick<HeldRow, "reason" | "lasts"> | undefined> {
    const { held, claims } = log;
    const same = held.find(hash);
    if (same)
      return { reason: `it has the same content as ${same.path}`, lasts: Number(same.lasts && !isTemplate(path)) };
    // A peer can name any hash, and this content may be another session's.
    if (claims.on(hash)) return { reason: "a peer keeps the same content back", lasts: 1 };
    if (held.isAllowed(path) || this.#engine.store.objects.size(hash) === 0) return undefined;
    if (!isTemplate(path) && (sources.some((source) => held.find(source)?.lasts) || resemblesHeld?.()))
      return { reason: "it was made from a file that is held back", lasts: 1 };
    const reason = await this.#byContent(log, hash, work);
    return reason ? { reason, lasts: 0 } : undefined;
  }

  async #byContent(log: Log, hash: Hash, work: Work): Promise<string> {
    const { store, config } = this.#engine;
    // A value that was kept out of the session's messages must not reach its peers in a file.
    const known = store.secrets.sought(log.id);
    const key = known.length === 0 ? hash : hashOf(hash + known.map(({ placeholder }) => placeholder).join(""));
    let verdict = this.#verdicts.get(key);
    if (verdict !== undefined) return verdict;
    // Loaded now, which keeps the detector out of the daemon's start.
    this.#search ??= (await import("./secret-content.ts")).secretInContent;
    verdict = (await this.#search(store.objects, hash, config.secrets.allow, work, known)) ?? "";
    this.#verdicts.set(key, verdict);
    return verdict;
  }
}

function* sightingsIn(trees: Trees, tree: Hash): Generator<Sighting> {
  for (const [path, entry] of trees.entries(tree))
    for (const hash of objectsOfEntry(entry)) yield { hash, path, sources: [] };
}

/** An invalid op has no effect, but peers can still fetch the files that it names. */
function* sightingsAt(log: Log, id: OpId): Generator<Sighting> {
  const { history } = log;
  const { trees } = history;
  const { kind, parents, problem } = history.point(id);
  if (kind === "message.appended") return;
  const reading = problem === null ? history.reading(id) : readOp(trees.objects, history.op(id));
  if ("invalid" in reading || reading.kind === "message.appended") return;
  if (reading.kind === "session.started" && parents.length === 0) yield* sightingsIn(trees, reading.body.tree);
  const { changes = [] } = reading.body;
  const merged = "from" in reading.body && typeof reading.body.from === "string" ? [reading.body.from] : [];
  const others = [...(parents.length > 1 ? parents : []), ...merged].flatMap((one) => history.findPoint(one) ?? []);
  const resembles = likenessToHeld(log, changes);
  for (const { path, before, after } of changes) {
    const earlier = [before, ...others.map(({ tree }) => trees.entry(tree, path))];
    const sources = [...earlier, ...(conflictOf(after)?.sides ?? [])].flatMap((entry: Entry | null) =>
      objectsOfEntry(entry),
    );
    for (const hash of objectsOfEntry(after)) {
      const resemblesHeld = (): boolean =>
        after?.type === "file" && after.hash === hash && resembles({ path, file: after });
      yield { hash, path, sources, resemblesHeld };
    }
  }
}

/** Tells whether a file is like one, held by its name, that these changes replace or remove. One that cannot be read is. */
function likenessToHeld({ history, held }: Log, changes: readonly Change[]): (named: Named) => boolean {
  let candidates: Candidates | undefined;
  return (named) => {
    candidates ??= new Candidates(
      changes.flatMap(({ path, before }): Named[] =>
        before?.type === "file" && held.find(before.hash)?.lasts ? [{ path, file: before }] : [],
      ),
    );
    try {
      return (
        candidates.all.length > 0 && new Similarity(history.trees.objects).closest(named, candidates) !== undefined
      );
    } catch (error) {
      if (isLoss(error)) return true;
      throw error;
    }
  };
}
