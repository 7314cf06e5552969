import { statfsSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem, type } from "node:os";
import { count, quantile, table } from "../../scripts/lib/figures.ts";
import type { Settings } from "./bench.ts";
import { type Results, type Section, titleOf } from "./results.ts";
import { amount, figure, judge, type Row, ratioText, type Samples } from "./row.ts";
import { TOOLS } from "./tools/index.ts";
import { lackedBy, versionOf } from "./tools/installed.ts";

const TMPFS = 0x01021994;

/** What the figures depend on. */
export function machineLines({ tools, flush }: Settings): string[] {
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  const programs = [...new Set(tools.flatMap(({ needs }) => needs))].map((name) => `${name} ${versionOf(name)}`);
  const lines = [[type(), hardware, `Node ${process.versions.node}`, ...programs].join(", ")];
  for (const tool of TOOLS) {
    const lacks = lackedBy(tool).join(" and ");
    if (lacks) lines.push(`Warning: the peer "${tool.name}" is missing, and may be the best. Put ${lacks} on PATH.`);
    else if (!tools.includes(tool)) lines.push(`The peer "${tool.name}" is left out.`);
  }
  if (!flush) lines.push("The disk is not flushed between turns.");
  if (statfsSync(tmpdir()).type === TMPFS) {
    lines.push(`Warning: ${tmpdir()} is in memory, where a durable write costs nothing. Set TMPDIR to a disk.`);
  }
  return lines;
}

export function sectionText(section: Section): string {
  const notes = section.notes.flatMap((note) => ["", note]);
  return ["", `### ${titleOf(section)}`, "", resultsTable(section.rows), ...notes].join("\n");
}

/** How the targets went, and which scenarios failed. */
export function summaryText({ sections, failures }: Results): string {
  const verdicts = sections.flatMap((section) =>
    section.rows.flatMap((row) => judge(row).map((verdict) => ({ ...verdict, work: `${row.work} (${section.tree})` }))),
  );
  const short = verdicts.filter(({ outcome }) => outcome !== "met");
  return [
    ...(verdicts.length > 0 ? ["", `Targets met: ${verdicts.length - short.length} of ${verdicts.length}.`] : []),
    ...short.map(({ work, target, outcome }) => `- ${work}. ${target}: ${outcome}.`),
    ...failures.map(({ scenario, tree, error }) => `\nFailed: ${scenario} (${tree}). ${error}`),
  ].join("\n");
}

/** One line for each peer in each row. A target stands on the line of the peer that it is measured against. */
function resultsTable(rows: readonly Row[]): string {
  return table(["Work", "Samples", "Respool", "Against", "Its figure", "Respool is", "Target"], rows.flatMap(linesOf));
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
  const plain =
    (row.unit ?? "time") !== "time" || (row.statistic ?? "median") !== "median" || samples.values.length < 10;
  return plain ? text : `${text} (${amount(quantile(samples.values, 0.9))})`;
}
