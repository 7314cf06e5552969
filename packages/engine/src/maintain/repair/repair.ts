import type { Hash } from "@respool/model";
import { isLoss, type Log, type Work } from "@respool/store";
import {
  dropDamagedRows,
  fromOtherCopies,
  fromPacksAside,
  Ledger,
  listSessions,
  mendPack,
  Rows,
} from "@respool/store/repair";
import { PeerSearch, refetch } from "@respool/sync/repair";
import type { Engine } from "../../engine.ts";
import { type Ailment, Check } from "../verify/check.ts";
import { wrongHoldings } from "../verify/holdings.ts";
import { counted, type Repaired, short, type Verified, type VerifyRequest } from "../verify/problems.ts";
import { type Refusal, rebuildIndex } from "../verify/rebuild.ts";
import { reviewLog } from "../verify/review-log.ts";
import { mendCheckouts, mendFolder } from "./checkouts.ts";
import { fromOps } from "./derive.ts";
import { mendDocuments } from "./documents.ts";
import { fromTheirPaths, fromWholeFolder } from "./from-checkouts.ts";
import { Search } from "./search.ts";

/** One kind of damage can hide another, as a lost row does all of its session. */
const MOST_ROUNDS = 8;
const MOST_REPAIRED = 100;

/** Checks, and with `repair` mends and checks again for as long as that gets further. The reply is of the last check. */
export async function checkAndRepair(
  engine: Engine,
  work: Work,
  { rebuild, repair }: VerifyRequest,
): Promise<Verified> {
  const repairs = new Repairs(engine, work);
  for (let round = 0; ; round++) {
    const ledger = new Ledger();
    try {
      const check = new Check(engine, ledger, work);
      await check.run(round === 0 && rebuild === true);
      const { problems, counts } = check;
      const mayMend = repair && !problems.isEmpty && !check.isFileDamaged && round < MOST_ROUNDS;
      if (mayMend && (await repairs.mend(check, ledger))) continue;
      const found = { problems: problems.list(repair === true), unlisted: problems.unlisted };
      return { ok: problems.isEmpty, ...counts, ...found, ...(repair && { repaired: repairs.done }) };
    } finally {
      ledger.close();
    }
  }
}

/** The mends of one repair. Each commits by itself, and leaves a store that is no worse, so it can stop anywhere. */
class Repairs {
  readonly done: Repaired[] = [];
  readonly #engine: Engine;
  readonly #work: Work;
  readonly #peers = new Map<string, PeerSearch>();
  #count = 0;

  constructor(engine: Engine, work: Work) {
    this.#engine = engine;
    this.#work = work;
  }

  /** Gives whether anything was mended. */
  async mend(check: Check, ledger: Ledger): Promise<boolean> {
    const [engine, work, before] = [this.#engine, this.#work, this.#count];
    const { store, folders } = engine;
    if (check.unlisted.length > 0) {
      store.transaction(() => listSessions(store.database, check.unlisted));
      for (const id of check.unlisted) this.#note("derived", `Session ${id} is listed again.`);
      return true;
    }
    const each = async (ailment: Ailment, mend: (log: Log) => Promise<void>): Promise<void> => {
      for (const [log, ailments] of check.ailing) if (ailments.has(ailment)) await unlessDamaged(() => mend(log));
    };
    work.begin("Mending packs");
    for (const fault of check.content?.copies.packs ?? []) this.#note("store", await mendPack(store, fault, work));
    // A damaged document would end the connections that objects come by.
    await each("documents", (log) => this.#mendDocuments(log, ledger));
    if (check.content) {
      const { copies, losses } = check.content;
      const search = new Search(store, work, losses);
      await this.#find(search, () => fromOtherCopies(search, copies.rows));
      const dropped = await dropDamagedRows(store, copies.rows, (hash) => search.wants(hash), work);
      if (dropped > 0)
        this.#note("store", `${counted(dropped, "damaged row")} that nothing needs went into the folder damaged.`);
    }
    await each("index", (log) => this.#mendIndex(log, ledger));
    // What is left depends on those, so it waits for a check that finds them as good as they will get.
    if (this.#count > before) return true;

    await each("checkouts", async (log) => {
      for await (const message of mendCheckouts(engine, log)) this.#note("derived", message);
    });
    for (const folder of check.folders)
      if (await mendFolder(engine, folder))
        this.#note("checkout", `The next capture of ${folder.dir} reads it afresh.`);
    await each("holdings", (log) => this.#mendHoldings(log, ledger));
    if (check.hasDamagedStats) {
      store.transaction(() => store.folders.forgetStats());
      for (const folder of folders.all()) folder.forgetStats();
      this.#note("checkout", "The cache of files' stats was emptied, so each folder's next capture reads every file.");
    }
    return this.#count > before;
  }

  #note(source: Repaired["source"], message: string): void {
    // A mend that has to be made again has got no further.
    if (this.done.some((done) => done.message === message)) return;
    if (this.#count++ < MOST_REPAIRED) this.done.push({ source, message });
  }

  /** Tries each source, the cheapest first, and all again if one has brought something. Gives whether any did. */
  async #find(search: Search, fromStore: () => Promise<void>): Promise<boolean> {
    const { store, config } = this.#engine;
    const from = async (source: Repaired["source"], where: string, look: () => Promise<void>): Promise<void> => {
      if (search.lost.size > 0) this.#work.begin(`Looking in ${where}`);
      const found = await search.exhaust(look);
      if (found) this.#note(source, `${found} came from ${where}.`);
    };
    const start = this.#count;
    for (let before = -1; before < this.#count && search.lost.size > 0; ) {
      before = this.#count;
      await from("store", "other copies in the store", fromStore);
      await from("store", "packs that the store does not use", () => fromPacksAside(search));
      await from("derived", "the changes that ops list", () => fromOps(search));
      for (const look of [fromTheirPaths, fromWholeFolder])
        for (const { dir } of store.folders.all())
          await from("checkout", `the files in ${dir}`, () => look(search, dir, config.maxFileSize));
      for (const { session } of store.shares.all()) {
        const isDone = (): boolean => search.wantedBy(session).next().done === true;
        const peers = isDone() ? undefined : await this.#peersOf(session);
        for await (const peer of peers?.peers() ?? []) {
          await from(
            "peer",
            `the peer ${peer.name}`,
            async () => peers && refetch(peers, peer, search, search.wantedBy(session)),
          );
          if (isDone()) break;
        }
      }
    }
    return this.#count > start;
  }

  async #mendDocuments(log: Log, ledger: Ledger): Promise<void> {
    this.#work.begin("Mending documents");
    const { remade, journaled, dropped } = await mendDocuments(this.#engine, log, ledger, this.#work);
    if (remade > 0) (await this.#peersOf(log.id))?.reconnect();
    if (remade + journaled + dropped === 0) return;
    if (!log.index.first()) return this.#startOver(log);
    const ops = journaled > 0 ? `, with ${counted(journaled, "op")} from its index` : "";
    this.#note("derived", `The Automerge documents of session ${log.id} were mended${ops}.`);
  }

  /** With no index to go by, a session gets its ops as it did when it was joined. */
  async #startOver(log: Log): Promise<void> {
    const { replica, store } = this.#engine;
    if (store.shares.find(log.id)) {
      const network = await replica.network();
      await network.connect(log.id, this.#work);
      await network.settle(log.id, this.#work).catch(() => this.#work.throwIfCancelled());
    }
    const advice = "Unless its documents still hold some, only a peer or an archive can bring them back.";
    if (log.index.first()) this.#note("peer", `The ops of session ${log.id} came from its peers.`);
    else this.#note("derived", `The index of session ${log.id} has lost every op. ${advice}`);
  }

  async #mendIndex(log: Log, ledger: Ledger): Promise<void> {
    const [engine, work] = [this.#engine, this.#work];
    const { store } = engine;
    const rebuild = async (keepHeads: boolean): Promise<Refusal | undefined> => {
      for (;;) {
        work.begin("Rebuilding points");
        const refusal = await reviewLog(engine, log, { ledger, work, withTexts: true }, (review) =>
          rebuildIndex(store, log, review, keepHeads),
        );
        if (!refusal || !(await this.#findFor(log, refusal.lacking, ledger))) return refusal;
      }
    };
    const peers = await this.#peersOf(log.id);
    let refusal = await rebuild(peers !== undefined);
    for await (const peer of (refusal && peers?.peers()) ?? []) {
      await peers?.catchUp(peer);
      refusal = await rebuild(true);
      if (refusal) continue;
      this.#note("peer", `Ops of session ${log.id} came from the peer ${peer.name}.`);
      break;
    }
    if (refusal && peers) refusal = await rebuild(false);
    if (refusal) return;
    peers?.exchange.puller.poke();
    this.#note("derived", `The index of session ${log.id} was derived again from its documents.`);
  }

  /** Looks for objects that only a rebuild has shown to be needed. */
  #findFor(log: Log, hashes: readonly Hash[], ledger: Ledger): Promise<boolean> {
    const { store } = this.#engine;
    const search = new Search(store, this.#work, { lost: ledger.map(), needs: ledger.map() });
    for (const hash of hashes)
      if (!store.objects.isIntact(hash)) search.want(hash, { kind: "other", path: `object ${short(hash)}` }, [log.id]);
    return this.#find(search, () => fromOtherCopies(search, ledger.map()));
  }

  /** Only listing adds this home's content to the holdings, since it knows what must be held back. */
  async #mendHoldings(log: Log, ledger: Ledger): Promise<void> {
    const { store } = this.#engine;
    const [rows, wrong] = [new Rows(store.database, log.id), ledger.map<true>()];
    for await (const hash of wrongHoldings(store, log, this.#work)) wrong.add(hash, true);
    store.transaction(() => {
      for (const hash of wrong.keys()) rows.removeHolding(hash);
      log.holdings.listed = 0;
    });
    await (await this.#peersOf(log.id))?.exchange.puller.list();
    this.#note("derived", `What the peers of session ${log.id} can fetch was listed again.`);
  }

  async #peersOf(session: string): Promise<PeerSearch | undefined> {
    const { store, replica } = this.#engine;
    if (!store.shares.find(session)) return undefined;
    const peers =
      this.#peers.get(session) ?? new PeerSearch(await (await replica.network()).exchange(session), this.#work);
    this.#peers.set(session, peers);
    return peers;
  }
}

/** Damage that stops one mend is reported by the check, and must not stop the others. */
async function unlessDamaged(mend: () => Promise<void>): Promise<void> {
  await mend().catch((error: unknown) => (isLoss(error) ? undefined : Promise.reject(error)));
}
