import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { waitFor } from "@respool/client/launch";
import { systemCode } from "@respool/model/errors";
import { chat } from "../support/chat.ts";
import { type AtEnd, describeFile, snapshot } from "../support/files.ts";
import { Random } from "../support/random.ts";
import { Wire } from "../sync/proxy.ts";
import { Gauge, type Usage } from "./memory.ts";
import { COMMON, commonText, NAMES, Peer } from "./peer.ts";
import { allOps } from "./points.ts";
import { inTime, PATIENCE, Site, withCleanUp } from "./site.ts";
import { Tally } from "./tally.ts";

export interface PeerOptions {
  seed: number;
  /** How many steps each author takes while the daemons stay up. */
  steps: number;
  /** How many times a daemon is killed before that. */
  kills: number;
  /** How many messages are written between the two. The caches are bounded, and these fill them before the measuring. */
  history: number;
  /** End with a stall that lasts until the daemons notice it themselves, which takes up to 40 seconds. */
  silence?: boolean;
  /** Bytes that each daemon is made to leak for each request. */
  leak?: number;
  onQuarter?: (quarters: number) => void;
}

export interface PeerCounts {
  acknowledged: Tally;
  faults: Tally;
  /** How many ops each daemon has in the end. */
  ops: number;
  usage: [name: string, Usage][];
}

/** Three daemons work in one session through bad connections, and must then agree with nothing lost. */
export function soakPeers(options: PeerOptions): Promise<PeerCounts> {
  return withCleanUp(async (atEnd) => {
    const team = new Team(options, atEnd);
    await inTime("Joining", team.meet(atEnd));
    for (let kill = 0; kill < options.kills; kill++) await inTime("A round", team.killOne());
    await inTime("The history", team.writeHistory(options.history), 5 * PATIENCE);
    const gauges = team.peers.map(({ name, site }) => [name, new Gauge(site.daemon)] as const);
    for (let quarter = 0; quarter < 4; quarter++) {
      for (let step = 0; step < options.steps / 4; step++) {
        await inTime("A step", team.step());
        if (step % 5 === 0) for (const [, gauge] of gauges) gauge.sample();
      }
      await inTime("A measurement", Promise.all(gauges.map(([, gauge]) => gauge.endQuarter())));
      options.onQuarter?.(quarter + 1);
    }
    await inTime("Healing", team.heal(), 2 * PATIENCE);
    if (options.silence) await inTime("The silence", team.fallSilent(), 2 * PATIENCE);
    const ops = await inTime("The last check", team.requireAgreement(), 5 * PATIENCE);
    const { acknowledged, faults } = team;
    return { acknowledged, faults, ops, usage: gauges.map(([name, gauge]) => [name, gauge.usage]) };
  });
}

/** A connection, by the one who dials it. */
interface Line {
  wire: Wire;
  dialer: Peer;
  /** Steps until something next happens to it. */
  wait: number;
  /** Set during a stall. */
  resume?: () => void;
}

class Team {
  readonly peers: Peer[];
  readonly acknowledged = new Tally();
  readonly faults = new Tally();
  readonly #random: Random;
  readonly #lines: Line[] = [];

  constructor({ seed, leak }: PeerOptions, atEnd: AtEnd) {
    this.#random = new Random(seed);
    const node = ["--import", new URL(`./memory-preload.mjs?${leak ?? 0}`, import.meta.url).href];
    this.peers = NAMES.map((name) => new Peer(name, new Site(atEnd, node), new Random(this.#random.int(2 ** 30))));
  }

  /** Connects each pair through a wire of its own. */
  async meet(atEnd: AtEnd): Promise<void> {
    await Promise.all(this.peers.map(({ site }) => site.start()));
    await this.peers[0]?.start();
    for (const [index, dialer] of this.peers.entries()) {
      for (const host of this.peers.slice(0, index)) {
        const wire = await Wire.to(host.site.client, undefined, atEnd);
        await dialer.join((await host.session.share({ base: wire.url })).url);
        this.#lines.push({ wire, dialer, wait: this.#random.int(30) });
      }
    }
  }

  /** Everyone takes a step at once, and meanwhile the connections meet their faults. */
  async step(): Promise<void> {
    const stepping = this.peers.map((peer) => peer.step(this.acknowledged));
    await Promise.all([...stepping, ...this.#lines.map((line) => line.wait-- > 0 || this.#disturb(line))]);
  }

  /** Kills a daemon that is taking in the others' work, and edits its folder before the next starts. */
  async killOne(): Promise<void> {
    const random = this.#random;
    for (let steps = random.int(20); steps > 0; steps--) await this.step();
    const victim = random.pick(this.peers);
    for (const peer of this.peers) if (peer !== victim) peer.edit();
    await this.step();
    await setTimeout(random.int(20));
    await victim.site.kill();
    victim.edit();
    await victim.site.start();
    this.faults.add("kills");
    for (const line of this.#lines) await this.#redial(line);
  }

  async heal(): Promise<void> {
    for (const line of this.#lines) {
      line.resume?.();
      line.resume = undefined;
    }
    await this.#converge();
  }

  /** One author talks on with sync paused, and the others then take it all in. */
  async writeHistory(messages: number): Promise<void> {
    const [author] = this.peers as [Peer];
    await this.heal();
    await author.session.sync({ pause: true });
    for (let count = 0; count < messages; count++) await author.say();
    this.acknowledged.add("append", messages);
    await author.session.sync();
    await this.#converge();
  }

  /** Nothing gets through, and nothing is closed, until each dialer gives its connection up and tries another. */
  async fallSilent(): Promise<void> {
    for (const line of this.#lines) await line.dialer.session.sync();
    const stalls = this.#lines.map(({ wire }) => ({ wire, attempts: wire.attempts.length, resume: wire.stall() }));
    await Promise.all(this.peers.map((peer) => peer.step(this.acknowledged)));
    const noticed = () => stalls.every(({ wire, attempts }) => wire.attempts.length > attempts) || undefined;
    assert.ok(await waitFor(noticed, PATIENCE), "each daemon gives up a silent connection");
    for (const { resume } of stalls) resume();
    this.faults.add("stalls that a daemon gave up on", stalls.length);
  }

  /** Waits, with no command, until all agree. Then checks that against what each author did, and counts the ops. */
  async requireAgreement(): Promise<number> {
    await this.#converge();
    const common = Buffer.from(commonText(this.peers.map(({ line }) => line)));
    const files = Object.assign({}, ...this.peers.map((peer) => peer.files));
    files[COMMON] = describeFile(0o666 & ~process.umask(), common);
    let [first, count] = [undefined as string[] | undefined, 0];
    for (const { session, dir, site } of this.peers) {
      const [ops, messages, { conflicts, reports }] = [
        await allOps(session),
        await chat(session),
        await session.status(),
      ];
      assert.deepEqual({ files: snapshot(dir), conflicts, reports }, { files, conflicts: [], reports: [] });
      for (const author of this.peers) {
        for (const op of author.ops) assert.ok(ops.has(op), `${dir} has ${author.name}'s op ${op}`);
        const said = messages.filter((text) => text.startsWith(author.name));
        assert.deepEqual(said, author.messages, `${dir} has each of ${author.name}'s messages once, in order`);
      }
      first ??= messages;
      assert.deepEqual(messages, first, "all have one conversation");
      await site.requireSound();
      count = ops.size;
    }
    return count;
  }

  async #converge(): Promise<void> {
    const look = () => Promise.all(this.peers.map(({ session }) => session.status()));
    const agree = async (): Promise<true | undefined> => {
      await setTimeout(100);
      const all = await look();
      return all.every(({ head, changed }) => head === all[0]?.head && changed.length === 0) || undefined;
    };
    if (!(await waitFor(agree, PATIENCE))) assert.fail(`The daemons do not converge: ${JSON.stringify(await look())}`);
  }

  async #disturb(line: Line): Promise<void> {
    const [random, { wire, resume }] = [this.#random, line];
    // Part of the way into the step, while frames are on their way.
    await setTimeout(random.int(5));
    line.wait = random.int(40);
    line.resume = undefined;
    if (!resume && random.chance(50)) {
      line.resume = wire.stall();
      return this.faults.add("stalls");
    }
    if (resume && random.chance(50)) return resume();
    wire.cut();
    resume?.();
    this.faults.add("cuts");
    await this.#redial(line);
  }

  /** Faults this frequent would keep the back-off at its longest, and the line down. `sync` dials at once. */
  async #redial({ dialer }: Line): Promise<void> {
    await dialer.session
      .sync({}, { signal: AbortSignal.timeout(20 + this.#random.int(40)) })
      .catch((error: unknown) => {
        if (systemCode(error) !== "CANCELLED" && systemCode(error) !== "PEER_FAILED") throw error;
      });
  }
}
