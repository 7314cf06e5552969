import { statfsSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem, type } from "node:os";
import { count, quantile, table } from "../../scripts/lib/figures.ts";
import { textOf } from "../../scripts/lib/output.ts";
import { amount, figure, judge, type Row, ratioText, type Samples } from "./row.ts";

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

/** One line for each peer in each row. A target stands on the line of the peer that it is measured against. */
export function resultsTable(rows: readonly Row[]): string {
  return table(["Work", "Samples", "Respool", "Against", "Which takes", "Respool is", "Target"], rows.flatMap(linesOf));
}

function linesOf(row: Row): string[][] {
  const [ours, ...peers] = row.samples;
  if (!ours) return [];
  const verdicts = judge(row);
  const start = [row.work, count(ours.values.length), spread(row, ours)];
  return (peers.length > 0 ? peers : [undefined]).map((peer, at) => [
    ...(at === 0 ? start : ["", "", ""]),
    ...(peer ? [peer.name, spread(row, peer), ratioText(row, ours, peer)] : ["", "", ""]),
    verdicts
      .filter(({ against }) => (against ? against === peer : at === 0))
      .map(({ target, outcome }) => `${target}: ${outcome}`)
      .join("; "),
  ]);
}

/** A median of times comes with its p90. */
function spread(row: Row, samples: Samples): string {
  const text = amount(figure(row, samples), row.unit);
  const plain = (row.unit ?? "time") !== "time" || row.statistic === "p99" || samples.values.length < 10;
  return plain ? text : `${text} (${amount(quantile(samples.values, 0.9))})`;
}
