import { parseArgs } from "node:util";
import { messageOf } from "@respool/model";
import { countOption, runMain } from "../../scripts/lib/command-line.ts";
import { count, duration, quantile, table } from "../../scripts/lib/figures.ts";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { simulateConversations } from "./conversations/simulate.ts";
import { crissCross } from "./criss-cross.ts";
import { Machines } from "./machines.ts";
import { simulate, type Tally } from "./simulate.ts";

const USAGE = `Usage: npm run simulate -- [seeds] [--conversations] [--from N] [--trace]
       npm run simulate -- --criss-cross [edits]

Runs 2 to 6 replicas through random work and a faulty network, once for each seed, and checks every point.
By default: 1,000 seeds, from seed 1. --trace prints each op with its files.
--conversations works on many branches, with merges, rebases, picks, compactions, drops and tasks.
--criss-cross times the joins of five replicas that keep editing one file, by default 5,000 times.`;

await runMain(USAGE, async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      from: { type: "string" },
      conversations: { type: "boolean" },
      trace: { type: "boolean" },
      "criss-cross": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  const machines = new Machines(new Scratch("simulate"));
  if (values["criss-cross"]) await timeJoins(machines, countOption("edits", positionals[0]) ?? 5000);
  else {
    const seeds = countOption("seeds", positionals[0]) ?? 1000;
    const run = values.conversations ? simulateConversations : simulate;
    await runSeeds(run, machines, countOption("from", values.from) ?? 1, seeds, values.trace ?? false);
  }
  await machines.close();
});

async function runSeeds(
  run: typeof simulate,
  machines: Machines,
  from: number,
  seeds: number,
  trace: boolean,
): Promise<void> {
  const tally: Tally = new Map();
  const started = performance.now();
  let failures = 0;
  for (let seed = from; seed < from + seeds; seed++) {
    await run(machines, seed, tally, trace ? console.log : undefined).catch((error: unknown) => {
      failures++;
      console.error(`Seed ${seed}:`, trace ? error : messageOf(error).split("\n")[0]);
    });
  }

  const rows = [...tally].sort().map(([name, total]) => [name, count(total)]);
  console.log(table(["Ops", "Count"], rows));
  console.log(`\n${count(seeds)} seeds, ${count(failures)} failed, in ${duration(performance.now() - started)}.`);
  if (failures > 0) process.exitCode = 1;
}

async function timeJoins(machines: Machines, edits: number): Promise<void> {
  const rows: string[][] = [];
  for (const delay of [3, 10, 30]) {
    const { joins, lookUps, conflicted } = await crissCross(machines, edits, delay);
    const medians = (all: number[]): number[] =>
      [0, 2, 4].map((fifth) => quantile(all.slice((all.length * fifth) / 5, (all.length * (fifth + 1)) / 5), 0.5));
    const costs = [medians(lookUps).map(Math.round).map(count), medians(joins).map(duration)];
    rows.push([`${delay} edits`, count(joins.length), count(conflicted), ...costs.map((three) => three.join(" / "))]);
    if (conflicted > 0) process.exitCode = 1;
  }
  console.log(table(["Delay, up to", "Joins", "Conflicts", "Op look-ups", "Time"], rows));
  console.log("\nCosts are the medians for one join, in the first, middle and last fifth of the run.");
}
