import { parseArgs } from "node:util";
import { countOption, runMain, UsageError } from "../../scripts/lib/command-line.ts";
import { count, duration, size, table, timed } from "../../scripts/lib/figures.ts";
import "../../scripts/lib/exit-on-signals.ts";
import { type KillCounts, soakKills } from "./kills.ts";
import { growing } from "./memory.ts";
import { type PeerCounts, soakPeers } from "./peers.ts";
import type { Tally } from "./tally.ts";

const USAGE = `Usage: npm run soak -- [--only kills|peers] [--seed N] [--kills N] [--steps N] [--peer-kills N]
                       [--history N] [--leak bytes]

kills  Kills a daemon under load, by default 1,000 times, and checks every folder and acknowledged op after each.
peers  Runs three daemons through cut and stalled connections: first with --peer-kills kills (30). Then
       --history messages (1) are written, and each takes --steps steps (14,000) while memory is measured.
       With fewer steps, caches that are still filling pass for growth. --leak makes each keep that much a request.

The seed (1) fixes the choices, but not the timing. It stops at the first fault, and needs Linux.`;

await runMain(USAGE, async () => {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: {
      only: text,
      seed: text,
      kills: text,
      steps: text,
      "peer-kills": text,
      history: text,
      leak: text,
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (![undefined, "kills", "peers"].includes(values.only)) throw new UsageError("--only takes kills or peers.");
  const [seed, kills] = [countOption("seed", values.seed) ?? 1, countOption("kills", values.kills) ?? 1000];
  const peers = {
    seed,
    steps: countOption("steps", values.steps) ?? 14_000,
    kills: countOption("peer-kills", values["peer-kills"]) ?? 30,
    history: countOption("history", values.history) ?? 1,
    leak: countOption("leak", values.leak),
    silence: true,
    onQuarter: (quarters: number): void => console.error(`${quarters} of 4 quarters`),
  };

  if (values.only !== "peers") {
    const progress = (counts: KillCounts): void => console.error(`${counts.kills.total} of ${kills} kills`);
    const { value, ms } = await timed(() => soakKills(seed, kills, progress));
    printKills(value);
    console.log(`Nothing was lost in ${count(kills)} kills, with seed ${seed}, in ${duration(ms)}.\n`);
  }
  if (values.only !== "kills") {
    const { value, ms } = await timed(() => soakPeers(peers));
    printPeers(value);
    console.log(
      `Three daemons agreed on ${count(value.ops)} ops with nothing lost, with seed ${seed}, in ${duration(ms)}.`,
    );
    if (value.usage.every(([, usage]) => growing(usage).length === 0)) return;
    console.error("A daemon's memory is not flat.");
    process.exitCode = 1;
  }
});

function printKills({ kills, inFlight, acknowledged, cutMoves }: KillCounts): void {
  print(["Kills", "Count"], rowsOf(kills));
  const names = [...new Set([...acknowledged.entries(), ...inFlight.entries()].map(([name]) => name))].sort();
  const rows = names.map((name) => [name, count(acknowledged.of(name)), count(inFlight.of(name))]);
  print(["Request", "Acknowledged", "Kills with one in flight"], [...rows, ["all", count(acknowledged.total), ""]]);
  console.log(`${count(cutMoves)} moves were cut off after they had written to their folder.`);
}

function printPeers({ acknowledged, faults, usage }: PeerCounts): void {
  print(["Three daemons", "Count"], [...rowsOf(acknowledged), ...rowsOf(faults)]);
  const rows = usage.map(([name, quarters]) => [
    name,
    quarters.resident.map(size).join(", "),
    quarters.live.map(size).join(", "),
    quarters.descriptors.map(Math.round).join(", "),
    growing(quarters).join(", ") || "nothing",
  ]);
  print(["Daemon", "Resident memory, by quarter", "Live heap", "Descriptors", "Grows"], rows);
}

function rowsOf(tally: Tally): string[][] {
  return tally.entries().map(([name, total]) => [name, count(total)]);
}

function print(header: string[], rows: string[][]): void {
  console.log(`${table(header, rows)}\n`);
}
