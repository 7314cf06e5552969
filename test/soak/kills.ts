import assert from "node:assert/strict";
import { watch } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { systemCode } from "@respool/model/errors";
import { Random } from "../support/random.ts";
import { Crowd } from "./crowd.ts";
import type { Load, Send } from "./load.ts";
import { inTime, Site, withCleanUp } from "./site.ts";
import { Solo } from "./solo.ts";
import { Tally } from "./tally.ts";

/** `verify` reads the whole store after each kill, so a home is replaced after this many. */
const KILLS_PER_HOME = 20;
/** Requests that take long, so that a kill at any time would seldom meet their later steps. */
const SLOW = ["gc", "bulk checkpoint", "gc", "journal fold"];

export interface KillCounts {
  /** By when each came. */
  kills: Tally;
  /** The requests that kills cut off. */
  inFlight: Tally;
  acknowledged: Tally;
  /** Folders that a kill left with some or all of a move's files written, and no reply. */
  cutMoves: number;
}

/** Kills daemons under load this many times, and checks everything after each. It throws at the first fault. */
export async function soakKills(seed: number, kills: number, onHome = (_: KillCounts) => {}): Promise<KillCounts> {
  const counts = { kills: new Tally(), inFlight: new Tally(), acknowledged: new Tally(), cutMoves: 0 };
  const times = new Map<string, number>();
  for (let homeSeed = seed; counts.kills.total < kills; homeSeed++) {
    const until = Math.min(kills, counts.kills.total + KILLS_PER_HOME);
    await withCleanUp((atEnd) => new Ordeal(new Site(atEnd), new Random(homeSeed), counts, until, times).run()).catch(
      (cause: unknown) => {
        throw new Error(`Kill ${counts.kills.total} found a fault, in the home with seed ${homeSeed}.`, { cause });
      },
    );
    onHome(counts);
  }
  return counts;
}

/** The life of one home. */
class Ordeal {
  readonly #site: Site;
  readonly #random: Random;
  readonly #counts: KillCounts;
  readonly #until: number;
  readonly #solos: Solo[] = [];
  readonly #loads: Load[] = [];
  /** How many milliseconds each kind of request, and a start, last took. */
  readonly #times: Map<string, number>;

  constructor(site: Site, random: Random, counts: KillCounts, until: number, times: Map<string, number>) {
    this.#times = times;
    this.#site = site;
    this.#random = random;
    this.#counts = counts;
    this.#until = until;
  }

  async run(): Promise<void> {
    await inTime("The first start", this.#setUp());
    while (this.#counts.kills.total < this.#until) await inTime("A round", this.#round());
  }

  async #setUp(): Promise<void> {
    const [site, random] = [this.#site, this.#random];
    await this.#start();
    const begin = async (name: string): Promise<[string, string]> => {
      const dir = site.folder(name);
      return [dir, (await site.client.init({ dir })).session];
    };
    for (const name of ["one", "two", "bulky"])
      this.#solos.push(new Solo(...(await begin(name)), new Random(random.int(2 ** 30)), name === "bulky"));
    this.#loads.push(...this.#solos, new Crowd(...(await begin("crowd"))), chores(new Random(random.int(2 ** 30))));
  }

  async #round(): Promise<void> {
    const [site, counts] = [this.#site, this.#counts];
    await this.#killUnderLoad();
    counts.cutMoves += this.#solos.filter((solo) => solo.isDisturbed).length;
    for (;;) {
      for (const load of this.#loads) load.editWhileDown?.();
      const disturbed = this.#solos.filter((solo) => solo.isDisturbed);
      if (counts.kills.total === this.#until || !this.#random.chance(disturbed.length > 0 ? 45 : 15)) break;
      await this.#killWhileStarting(disturbed);
    }
    await this.#start();
    for (const load of this.#loads) await load.check?.(site.client, counts.kills.total === this.#until);
    await site.requireSound();
  }

  async #start(): Promise<void> {
    const [began, rivals] = [performance.now(), this.#random.chance(5) ? 3 : 1];
    await this.#site.start(rivals);
    if (rivals === 1) this.#times.set("start", performance.now() - began);
  }

  /** The kill comes after a number of replies, at the first write of a move after those, or within a slow request. */
  async #killUnderLoad(): Promise<void> {
    const [site, random, counts] = [this.#site, this.#random, this.#counts];
    const inFlight = new Set<{ name: string }>();
    const round = counts.kills.of("under load");
    const aim = round % 5 === 0 ? SLOW[(round / 5) % SLOW.length] : undefined;
    let [replies, isKilled, due] = [random.int(30), false, (): void => {}];
    const send: Send = async (name, request) => {
      // While the kill waits for its aim, the others ease off, which keeps the store small.
      if (aim && name !== aim && replies < 0) await setTimeout(50);
      if (isKilled) throw new Killed();
      const [entry, began, usual] = [{ name }, performance.now(), this.#times.get(name)];
      inFlight.add(entry);
      if (name === aim && usual) void setTimeout((usual * random.int(110)) / 100).then(due);
      const reply = await request().catch((error: unknown) => {
        throw isKilled && systemCode(error) === "DAEMON_UNREACHABLE" ? new Killed() : error;
      });
      inFlight.delete(entry);
      counts.acknowledged.add(name);
      this.#times.set(name, performance.now() - began);
      if ((replies-- <= 0 && !aim) || name === aim) due();
      return reply;
    };
    const moment = new Promise<void>((resolve) => (due = resolve)).then(async () => {
      if (!aim && random.chance(40)) await firstWrite(this.#solos, (solo) => solo.isMoving, setTimeout(300));
      else await setTimeout(random.int(10));
    });
    const clients = Promise.all(
      this.#loads
        .flatMap((load) => load.clients(site.client, send, aim))
        .map(async (step) => {
          try {
            for (;;) await step();
          } catch (error) {
            if (!(error instanceof Killed)) throw error;
          }
        }),
    );
    await Promise.race([moment, clients]);
    pause(random.int(2000));
    isKilled = true;
    await Promise.all([site.kill(), clients]);
    counts.kills.add("under load");
    for (const name of new Set([...inFlight].map(({ name }) => name))) counts.inFlight.add(name);
  }

  /** Where a move must be rolled back, the kill comes at the first write of that. */
  async #killWhileStarting(disturbed: Solo[]): Promise<void> {
    const { report } = this.#site.spawn();
    // Most of a start goes on loading code, before the home is touched.
    const delay = ((this.#times.get("start") ?? 0) * (50 + this.#random.int(50))) / 100;
    const isRecovering = await firstWrite(disturbed, () => true, disturbed.length > 0 ? report : setTimeout(delay));
    pause(this.#random.int(2000));
    await this.#site.kill();
    const said = await report;
    assert.ok(!said || "ready" in said, JSON.stringify(said));
    this.#counts.kills.add(said ? "just after start-up" : isRecovering ? "during recovery" : "during start-up");
  }
}

class Killed extends Error {}

/** `doctor` folds the journal into Automerge, which otherwise waits for a second. */
function chores(random: Random): Load {
  return {
    clients: (client, send, aim) => [
      async () => {
        if (aim !== "gc" && aim !== "journal fold") await setTimeout(random.int(300));
        if (aim === "journal fold" || (aim !== "gc" && random.chance(50)))
          await send("journal fold", () => client.doctor());
        else assert.deepEqual((await send("gc", () => client.gc({ full: random.chance(20) }))).problems, []);
      },
    ],
  };
}

/** True at the first event in the folder of a client that `counts`, or false if `otherwise` comes first. */
async function firstWrite(
  solos: Solo[],
  counts: (solo: Solo) => boolean,
  otherwise: Promise<unknown>,
): Promise<boolean> {
  let written = (_: boolean): void => {};
  const watchers = solos.map((solo) => watch(solo.dir, () => counts(solo) && written(true)));
  try {
    return await Promise.race([new Promise<boolean>((resolve) => (written = resolve)), otherwise.then(() => false)]);
  } finally {
    for (const watcher of watchers) watcher.close();
  }
}

/** Blocks for less time than a timer can. */
function pause(microseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, microseconds / 1000);
}
