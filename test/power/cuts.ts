import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Client } from "@respool/client";
import { readDaemonInfo } from "@respool/client/home";
import { hashOf } from "@respool/model";
import { expect } from "vitest";
import { chat, paths } from "../support/chat.ts";
import { snapshot, tempDir } from "../support/files.ts";
import type { TestHome } from "../support/home.ts";
import { Random } from "../support/random.ts";
import { Disk } from "./disk.ts";
import { type Luck, Timeline } from "./timeline.ts";
import { readTrace, traced } from "./trace.ts";

/** One request. */
export type Step = (client: Client) => Promise<unknown>;

/** Reads what must come through a cut, besides the files. */
export type Look = (client: Client) => Promise<unknown>;

interface State {
  shown: unknown;
  files: Record<string, string>;
}

async function chatsAndTrees(client: Client) {
  const sessions = [];
  for (const id of (await client.sessions()).sessions.map(({ id }) => id).sort()) {
    const session = client.session(id);
    await session.status();
    sessions.push({ id, chat: await chat(session), tree: await paths(session) });
  }
  return sessions;
}

const inHome = ({ path }: { path: string }) => /^home(\/|$)/.test(path);

/** What a cut keeps of that which was not synced. The home and the folder may be on different disks. */
function lucks(seed: number): Record<string, Luck> {
  const random = new Random(seed);
  return {
    nothing: () => false,
    "the home": inHome,
    "the folders": (event) => !inHome(event),
    "names without data": ({ kind }) => kind === "names",
    "all but removals": (event) => event.kind !== "names" || event.edits.some(({ inode }) => inode !== null),
    [`some, by seed ${seed}`]: () => random.chance(50),
  };
}

/** Runs requests under `strace`, then starts a daemon on each disk that a power cut could have left. */
export class PowerCuts {
  readonly #home: TestHome;
  readonly #look: Look;
  readonly #spare = tempDir();
  readonly #trace = join(tempDir(), "trace");
  /** What a daemon showed, by the disk that it started on. */
  readonly #seen = new Map<string, State>();
  /** The state before the first request, and after each. */
  readonly #states: State[] = [];
  #timeline: Timeline;
  cuts = 0;

  /** Whatever is in the home's root by now counts as durable. */
  private constructor(home: TestHome, look: Look) {
    this.#look = look;
    this.#home = home;
    this.#timeline = new Timeline(home.root);
  }

  static async record(home: TestHome, steps: Step[], look: Look = chatsAndTrees) {
    await home.stop();
    const cuts = new PowerCuts(home, look);
    const timeline = await cuts.#run(cuts.#timeline, steps);
    const replies = timeline.events.flatMap(({ kind }, place) => (kind === "reply" ? [place + 1] : []));
    expect(replies.length).toBeGreaterThanOrEqual(steps.length);
    for (const count of [0, ...replies.slice(0, steps.length)])
      cuts.#states.push(await cuts.#stateOf(timeline.upTo(count).cached()));
    cuts.#timeline = timeline;
    return cuts;
  }

  get states() {
    return this.#states;
  }

  get disks() {
    return this.#seen.size;
  }

  /** Cuts the power before each sync, and after each reply. */
  async everywhere() {
    for (const count of moments(this.#timeline)) await this.#cut(this.#timeline.upTo(count), this.#allowed(count));
  }

  /** Cuts the power before each sync of a request that takes many commits, which must finish when it is made again. */
  async thenAgain(step: Step) {
    for (const count of moments(this.#timeline)) {
      const timeline = this.#timeline.upTo(count);
      if (this.#allowed(count).length > 1) await this.#cut(timeline, this.#states.slice(-1), "", step);
    }
  }

  /** Cuts the power just after the last reply. */
  async atTheEnd() {
    const count = moments(this.#timeline).find((count) => this.#allowed(count).length === 1) as number;
    await this.#cut(this.#timeline.upTo(count), this.#states.slice(-1));
  }

  /**
   * Kills the daemon before each sync, which leaves its writes cached and not durable, and cuts the power once the next
   * start has recovered. With `again`, recovery is itself killed before each of its syncs.
   */
  async afterKills(again = false) {
    for (const count of moments(this.#timeline))
      await this.#recover(this.#timeline.upTo(count), this.#allowed(count), again);
  }

  async #recover(killed: Timeline, allowed: State[], again: boolean) {
    const recovered = await this.#run(killed, []);
    const state = await this.#stateOf(recovered.cached());
    expect(allowed, `after a kill at ${nameOf(killed)}`).toContainEqual(state);
    // An op that has been shown is as good as acknowledged.
    const alike = allowed.filter(({ shown }) => isDeepStrictEqual(shown, state.shown));
    await this.#cut(recovered, alike, `a kill at ${nameOf(killed)}, and `);
    for (const count of again ? moments(recovered) : []) {
      const touchesFolder = count > killed.events.length && !inHome(recovered.events[count] ?? { path: "home" });
      if (touchesFolder) await this.#recover(recovered.upTo(count), allowed, false);
    }
  }

  /** A request that was answered must stand, and the one under way may. */
  #allowed(count: number) {
    const answered = this.#timeline.events.slice(0, count).filter(({ kind }) => kind === "reply").length;
    return this.#states.slice(Math.min(answered, this.#states.length - 1), answered + 2);
  }

  async #cut(timeline: Timeline, allowed: State[], story = "", first?: Step) {
    for (const [kept, luck] of Object.entries(lucks(timeline.events.length))) {
      this.cuts++;
      const name = `After ${story}a cut at ${nameOf(timeline)} that keeps ${kept}`;
      const state = await this.#stateOf(timeline.afterCut(luck), first).catch((cause) => {
        throw new Error(name, { cause });
      });
      const nearest = allowed.find((one) => isDeepStrictEqual(one, state)) ?? allowed[0];
      expect(state, name).toEqual(nearest);
    }
  }

  /** The timeline with a traced daemon's life added, which ends with a kill. */
  async #run(before: Timeline, steps: Step[]) {
    const timeline = before.upTo(before.events.length);
    timeline.cached().write(timeline.root, this.#spare);
    const client = await this.#home.connect({ under: traced(this.#trace) });
    for (const step of steps) await step(client);
    // The kill may come before the last reply is in the trace, so that one is spare.
    await client.health();
    const pid = readDaemonInfo(this.#home.home)?.pid as number;
    const tracer = Number(/TracerPid:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
    process.kill(pid, "SIGKILL");
    await this.#home.ended(tracer);
    timeline.add(readTrace(this.#trace));
    // A write that the trace does not show would make every verdict worthless. The kill may cut short one to the store.
    const [derived, real] = [timeline.cached(), Disk.read(timeline.root)].map((disk) =>
      listing(disk, /^home\/store\.db/),
    );
    expect(derived).toEqual(real);
    return timeline;
  }

  /** What a daemon shows once it has started on this disk, and all the files outside the home. */
  async #stateOf(disk: Disk, first?: Step) {
    const key = hashOf(`${first} ${listing(disk, /^home\/(cookies|daemon\.)/)}`);
    const known = this.#seen.get(key);
    if (known) return known;
    disk.write(this.#home.root, this.#spare);
    const client = await this.#home.connect();
    await first?.(client);
    const shown = await this.#look(client);
    expect((await client.verify()).problems).toEqual([]);
    await this.#home.kill();
    // An unfinished archive stays under this name, until the next one replaces it.
    const state = { shown, files: snapshot(this.#home.root, (path) => /^(home|user)$|\.respool-partial$/.test(path)) };
    this.#seen.set(key, state);
    return state;
  }
}

/** The numbers of events after which a cut is tried. Between two of them, no more becomes durable. */
function moments({ events }: Timeline) {
  const counts = events.flatMap(({ kind }, place) => (kind === "sync" ? [place] : kind === "reply" ? [place + 1] : []));
  return [...new Set([...counts, events.length])];
}

function nameOf({ events }: Timeline) {
  return `event ${events.length} (after ${events.at(-1)?.kind} ${events.at(-1)?.path})`;
}

function listing(disk: Disk, without: RegExp) {
  const entries = [...disk.entries()].filter(([path]) => !without.test(path));
  return entries.map(([path, { type, mode, data }]) => `${path} ${type} ${mode.toString(8)} ${hashOf(data)}`);
}
