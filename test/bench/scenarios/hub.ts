import { fork } from "node:child_process";
import { once } from "node:events";
import { count, timed } from "../../../scripts/lib/figures.ts";
import { postgresFolder } from "../../hub/servers/postgres.ts";
import { seaweedFolder } from "../../hub/servers/seaweed.ts";
import { peakMemory, processorTime } from "../footprint.ts";
import type { Order } from "../hub/crowd.ts";
import { bareRelay, embeddedHub, postgresHub, type Relay } from "../hub/relays.ts";
import { storeSessions } from "../hub/stored.ts";
import type { Row } from "../row.ts";
import type { Scenario } from "../scenario.ts";

const [SESSIONS, EACH] = [50, 4];
const CLIENTS = SESSIONS * EACH;
/** Ops from each client: to warm up, at a steady pace, and flat out. */
const [WARM, STEADY, FLAT_OUT] = [5, 5, 25];
/** Milliseconds between a client's ops at the steady pace. */
const EVERY = 2000;
const [STORED, STORED_OPS] = [1000, 200];
const BARE = "automerge-repo";

const NOTE =
  `The ${CLIENTS} clients are stock automerge-repo, ${EACH} to a session, in one process on the same machine. An op is ` +
  "delivered once another client of its session has it. Flat out, each sends its next op once all have the last. The " +
  "automerge-repo server has no storage, and a hub syncs each change to disk before it passes it on. Processor time " +
  `includes PostgreSQL's. Memory is the server's peak, and the ${count(STORED)} sessions of ${STORED_OPS} ops pass through ` +
  "the same process before a second crowd comes.";

interface Load {
  rate: number;
  deliveries: number[];
  processor: number;
  memory: number;
}

/** A hub against a bare automerge-repo server, with many clients. */
export const hub: Scenario = {
  name: "hub",
  runsOn: "no tree",
  extra: true,
  async run({ scratch, rounds = 3, notes }) {
    if (process.platform !== "linux") return [];
    const relays = new Map([
      [BARE, bareRelay],
      ["embedded", () => embeddedHub(scratch)],
    ]);
    if (postgresFolder() && seaweedFolder()) relays.set("PostgreSQL", () => postgresHub(scratch));
    else notes.add("A hub on PostgreSQL was not measured, since that or SeaweedFS is not installed.");
    const loads = new Map<string, { first: Load[]; later: Load[] }>();
    for (let round = 0; round < rounds; round++) {
      for (const [name, start] of relays) {
        const { first, later } = loads.get(name) ?? { first: [], later: [] };
        const relay = await start();
        try {
          first.push(await underLoad(relay));
          if (round > 0) continue;
          await storeSessions(relay, STORED, STORED_OPS);
          later.push(await underLoad(relay));
          loads.set(name, { first, later });
        } finally {
          await relay.close();
        }
      }
    }
    notes.add(NOTE);
    return [...loads.keys()].filter((name) => name !== BARE).flatMap((name) => rowsOf(name, loads));
  },
};

function rowsOf(name: string, loads: Map<string, { first: Load[]; later: Load[] }>): Row[] {
  const values = (of: string, when: "first" | "later", figure: keyof Load): number[] =>
    loads.get(of)?.[when].flatMap((load) => load[figure]) ?? [];
  const both = (figure: keyof Load, when: "first" | "later" = "first"): Row["samples"] => [
    { name: "Respool", values: values(name, when, figure) },
    { name: BARE, values: values(BARE, when, figure) },
  ];
  const before = { name: "Respool, before those", values: values(name, "first", "memory").slice(0, 1) };
  const rows: Row[] = [
    {
      work: `ops flat out, ${CLIENTS} clients in ${SESSIONS} sessions`,
      unit: "rate",
      samples: both("rate"),
      targets: [{ atMostTimes: 2 }],
    },
    { work: "processor time for each of those", samples: both("processor") },
    { work: `p99 delivery at ${(1000 * CLIENTS) / EVERY} ops a second`, statistic: "p99", samples: both("deliveries") },
    { work: "memory", unit: "bytes", samples: both("memory") },
    {
      work: `memory with ${count(STORED)} more sessions stored`,
      unit: "bytes",
      samples: [...both("memory", "later"), before],
      targets: [{ atMostTimes: 1.25, of: before.name }],
    },
  ];
  return rows.map((row) => ({ ...row, work: `Hub, ${name}: ${row.work}` }));
}

async function underLoad(relay: Relay): Promise<Load> {
  const crowd = fork(new URL("../hub/crowd.ts", import.meta.url));
  const ended = once(crowd, "exit");
  const answer = async <T>(order?: Order): Promise<T> => {
    if (order) crowd.send(order);
    const [message] = await Promise.race([once(crowd, "message"), ended.then(() => [])]);
    if (message === undefined) throw new Error("The clients' process has ended.");
    return message;
  };
  const processor = (): number => relay.pids.reduce((sum, pid) => sum + processorTime(pid), 0);
  try {
    await answer();
    const documents = await answer<string[]>({ do: "create", sessions: SESSIONS });
    await answer({ do: "connect", urls: await Promise.all(documents.map(relay.admit)), each: EACH });
    await answer({ do: "send", count: WARM });
    const deliveries = await answer<number[]>({ do: "send", count: STEADY, every: EVERY });
    const [before, ops] = [processor(), CLIENTS * FLAT_OUT];
    const { ms } = await timed(() => answer({ do: "send", count: FLAT_OUT }));
    const memory = peakMemory(relay.pids[0] ?? 0) ?? 0;
    return { rate: (1000 * ops) / ms, deliveries, processor: (processor() - before) / ops, memory };
  } finally {
    crowd.kill();
    await ended;
  }
}
