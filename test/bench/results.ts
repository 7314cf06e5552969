import { readFileSync, writeFileSync } from "node:fs";
import { messageOf } from "@respool/model/errors";
import { UsageError } from "../../scripts/lib/command-line.ts";
import { count } from "../../scripts/lib/figures.ts";
import type { Row } from "./row.ts";

/** The rows of one tree. */
export interface Section {
  tree: string;
  files: number;
  rows: Row[];
  notes: string[];
}

/** A run, with every sample, as it is saved. */
export interface Results {
  machine: string[];
  sections: Section[];
  failures: { scenario: string; tree: string; error: string }[];
}

export function titleOf({ tree, files }: Section): string {
  return files > 0 ? `${tree}, ${count(files)} files` : tree;
}

export function saveResults(file: string, results: Results): void {
  writeFileSync(file, `${JSON.stringify(results)}\n`);
}

/** Saved runs as one. A row that was measured again replaces the earlier one, peers and all. */
export function loadResults(files: string[]): Results {
  const runs = files.map(readRun);
  const sections = new Map<string, Section>();
  for (const section of runs.flatMap((run) => run.sections)) {
    const earlier = sections.get(titleOf(section));
    const rows = new Map([...(earlier?.rows ?? []), ...section.rows].map((row) => [row.work, row]));
    const notes = new Set([...(earlier?.notes ?? []), ...section.notes]);
    sections.set(titleOf(section), { ...section, rows: [...rows.values()], notes: [...notes] });
  }
  const machine = [...new Set(runs.flatMap((run) => run.machine))];
  const place = ({ files }: Section): number => files || Number.MAX_SAFE_INTEGER;
  return {
    machine,
    sections: [...sections.values()].sort((a, b) => place(a) - place(b)),
    failures: runs.flatMap((run) => run.failures),
  };
}

function readRun(file: string): Results {
  try {
    const run = JSON.parse(readFileSync(file, "utf8")) as Results;
    if (![run.machine, run.sections, run.failures].every(Array.isArray))
      throw new Error("the benchmark did not save it");
    return run;
  } catch (error) {
    throw new UsageError(`Cannot read results from ${file}: ${messageOf(error)}.`);
  }
}
