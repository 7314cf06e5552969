import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Client, connect, type SessionClient, stopDaemon } from "@respool/client";
import { readDaemonInfo } from "@respool/client/home";
import { openEngine } from "@respool/engine";
import { count, timed } from "../../../scripts/lib/figures.ts";
import { ROOT } from "../../../scripts/lib/programs.mjs";
import { remove, type Scratch } from "../../../scripts/lib/scratch.ts";
import { AUTHOR, type LongSession, recordLongSession } from "../../support/long-session.ts";
import type { Bench } from "../bench.ts";
import { peakMemory } from "../footprint.ts";
import { interleave } from "../interleave.ts";
import { nth } from "../nth.ts";
import type { Row, Target } from "../row.ts";
import type { Scenario } from "../scenario.ts";
import { flushDisk } from "../settle.ts";
import { messageTexts } from "../sync/messages.ts";

const SHORT = 1000;
const LAST = 50;
/** How many messages one daemon takes, without a restart, before its memory is read again. */
const LONG_RUN = 50_000;
/** Time for a daemon to fold its journal into Automerge. */
const REST = 1000;
const MEMORY: Target[] = [{ under: 250e6 }];

const NOTE =
  "Long sessions are an agent's turns, with file patches, snapshots, five rewinds and two small compactions, written " +
  "through the engine in large commits and folded into Automerge. A start runs from spawning the daemon to its reply " +
  "to `status`. A first read is the first of its kind after a start, so it finds none of its rows in memory.";

/** A home with one session, and its daemon. */
class Side {
  readonly name: string;
  readonly home: string;
  readonly recorded: LongSession;
  #client: Client | undefined;

  static async record(scratch: Scratch, ops: number): Promise<Side> {
    const home = scratch.home();
    const engine = await openEngine({ home });
    const recorded = await recordLongSession(engine, scratch.folder("work"), ops).finally(() => engine.close());
    return new Side(ops === SHORT ? `Respool, at ${count(ops)} ops` : "Respool", home, recorded);
  }

  constructor(name: string, home: string, recorded: LongSession) {
    this.name = name;
    this.home = home;
    this.recorded = recorded;
  }

  get session(): SessionClient {
    assert.ok(this.#client);
    return this.#client.session(this.recorded.id, { author: AUTHOR });
  }

  get memory(): number[] {
    return [peakMemory(readDaemonInfo(this.home)?.pid ?? 0) ?? []].flat();
  }

  async restart(): Promise<number> {
    await stopDaemon(this.home);
    const { ms } = await timed(async () => {
      this.#client = await connect({ home: this.home, script: join(ROOT, "dist/daemon.js") });
      await this.session.status();
    });
    return ms;
  }
}

type Read = (side: Side) => Promise<unknown[]>;

const lastAt =
  (point?: keyof LongSession): Read =>
  async ({ session, recorded }) =>
    (await session.context({ at: point && recorded[point], last: LAST })).messages;

const READS: Record<string, Read> = {
  [`\`log -n ${LAST}\``]: async ({ session }) => (await session.log({ limit: LAST })).ops,
  [`Last ${LAST} messages, early`]: lastAt("early"),
  [`Last ${LAST} messages, in the middle`]: lastAt("middle"),
  [`Last ${LAST} messages, after a rewind`]: lastAt("rewound"),
  [`Last ${LAST} messages, after a compaction`]: lastAt("compacted"),
  [`Last ${LAST} messages, at the head`]: lastAt(),
};

export const history = historyOf("history", 100_000);
export const million: Scenario = { ...historyOf("history-million", 1_000_000), extra: true };

/** Everyday calls in a long session against a short one, each with a daemon of its own. */
function historyOf(name: string, ops: number): Scenario {
  return { name, runsOn: "no tree", run: (bench) => compare(bench, ops) };
}

async function compare({ scratch, rounds, notes }: Bench, ops: number): Promise<Row[]> {
  const sides = [await Side.record(scratch, ops), await Side.record(scratch, SHORT)];
  const rows: Row[] = [];
  const add = (work: string, row: Omit<Row, "work">): number =>
    rows.push({ work: `${work}, ${count(ops)} ops`, targets: [{ atMostTimes: 1.5 }], ...row });
  const addMemory = (work: string): void => {
    const samples = sides.map(({ name, memory }) => ({ name, values: memory }));
    if (nth(samples, 0).values.length > 0) add(work, { samples, unit: "bytes", targets: MEMORY });
  };
  await flushDisk(scratch.root);

  const firstReads = sides.map(({ name }) => ({ name, values: [] as number[] }));
  const starts = await interleave(sides, { warmUps: 1, rounds: rounds ?? 7 }, async (side, round) => {
    const ms = await side.restart();
    const first = await read(side, lastAt("middle"));
    if (round > 0) nth(firstReads, sides.indexOf(side)).values.push(first);
    return ms;
  });
  add("Daemon start", { samples: starts });
  add(`Last ${LAST} messages, first read`, { samples: firstReads });
  const plan = { warmUps: 20, rounds: rounds ?? 201 };
  for (const [work, how] of Object.entries(READS))
    add(work, { samples: await interleave(sides, plan, (side) => read(side, how)) });
  const texts = messageTexts(AUTHOR, LONG_RUN);
  add("Append", { samples: await interleave(sides, plan, (side, round) => append(side, nth(texts, round))) });
  await setTimeout(REST);
  addMemory("Daemon's peak memory");

  const long = nth(sides, 0);
  // Several callers keep the daemon busy while each waits for its reply.
  const pending = texts.values();
  await Promise.all(
    [1, 2, 3].map(async () => {
      for (const text of pending) await append(long, text);
    }),
  );
  await setTimeout(REST);
  for (const { home } of sides.splice(1)) await stopDaemon(home);
  addMemory(`Daemon's peak memory after ${count(LONG_RUN)} more appends`);
  await stopDaemon(long.home);
  remove(long.home);
  notes.add(NOTE);
  return rows;
}

async function read(side: Side, how: Read): Promise<number> {
  const { value, ms } = await timed(() => how(side));
  assert.equal(value.length, LAST);
  return ms;
}

async function append({ session }: Side, content: string): Promise<number> {
  return (await timed(() => session.append({ role: "user", content }))).ms;
}
