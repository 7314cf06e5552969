import { statfsSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem, type } from "node:os";
import { duration, quantile, table } from "../../scripts/lib/figures.ts";
import { textOf } from "../../scripts/lib/output.ts";
import type { Samples } from "./interleave.ts";
import type { Row } from "./scenario.ts";

const TMPFS = 0x01021994;

/** What the figures depend on. */
export function machineLines(): string[] {
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const lines = [`${type()}, ${hardware}, Node ${process.versions.node}, ${textOf(["git", "--version"])}`];
  if (statfsSync(tmpdir()).type === TMPFS) {
    lines.push(`Warning: ${tmpdir()} is in memory, where a durable write costs nothing. Set TMPDIR to a disk.`);
  }
  return lines;
}

/** One line for each peer in each row. */
export function resultsTable(rows: readonly Row[]): string {
  const header = ["Work", "Rounds", "Respool: median (p90)", "Peer", "Peer: median (p90)", "Respool is"];
  const lines = rows.flatMap(({ work, samples: [ours, ...peers] }) => {
    if (!ours) return [];
    const start = [work, `${ours.times.length}`, spread(ours)];
    return peers.length > 0 ? peers.map((peer) => [...start, peer.name, spread(peer), ratio(ours, peer)]) : [start];
  });
  return table(header, lines);
}

function spread({ times }: Samples): string {
  return `${duration(quantile(times, 0.5))} (${duration(quantile(times, 0.9))})`;
}

function ratio(ours: Samples, peer: Samples): string {
  const speedUp = quantile(peer.times, 0.5) / quantile(ours.times, 0.5);
  return speedUp >= 1 ? `${speedUp.toFixed(1)} times faster` : `${(1 / speedUp).toFixed(1)} times slower`;
}
