import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { parseArgs } from "node:util";
import { countOption, runMain, UsageError, userPath } from "../../scripts/lib/command-line.ts";
import { count, table } from "../../scripts/lib/figures.ts";
import { ROOT } from "../../scripts/lib/programs.mjs";
import { Scratch } from "../../scripts/lib/scratch.ts";
import type { Case } from "./case.ts";
import { compare, isException, VERDICTS } from "./compare.ts";
import { generatedCases, sourcesIn } from "./generated.ts";
import { recordedCases } from "./recorded.ts";
import { Repository } from "./repository.ts";

const USAGE = `Usage: npm run compare:merge -- [folder] [--names pattern] [--git repository] [--merges N] [--from N] [--keep folder]

Merges with Respool and with \`git merge-tree --write-tree\`, which needs git 2.38, and compares the outcomes.
By default: 2,000 merges, from seed 1, of random edits to this repository's sources. A folder is only read.
--names picks its files by a regular expression. --git takes a repository's own merge commits instead.
--keep writes out the files of each exception.`;

await runMain(USAGE, async () => {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { names: text, git: text, merges: text, from: text, keep: text, help: { type: "boolean" } },
  });
  if (values.help) return console.log(USAGE);
  const merges = countOption("merges", values.merges) ?? 2000;
  const git = new Repository(new Scratch("compare-merge").folder("git"));
  const generated = (): Iterable<Case> => {
    const folders = positionals.length > 0 ? positionals.map(userPath) : [join(ROOT, "packages"), join(ROOT, "apps")];
    const sources = sourcesIn(folders, values.names === undefined ? undefined : new RegExp(values.names));
    if (sources.length === 0) throw new UsageError("The folder has no source files.");
    return generatedCases(git, sources, countOption("from", values.from) ?? 1, merges);
  };

  const totals = new Map<string, number>();
  for (const merge of values.git ? recordedCases(git, userPath(values.git), merges) : generated()) {
    // Lets a signal end the run.
    await setImmediate();
    const verdict = compare(merge);
    totals.set(verdict, (totals.get(verdict) ?? 0) + 1);
    if (!isException(verdict)) continue;
    console.error(`${merge.name}: ${VERDICTS[verdict]}.`);
    if (values.keep) keep(userPath(values.keep), merge);
    process.exitCode = 1;
  }
  const rows = Object.entries(VERDICTS).map(([verdict, title]) => [title, count(totals.get(verdict) ?? 0)]);
  console.log(table(["Outcome", "Merges"], rows));
});

function keep(folder: string, { name, ...trees }: Case): void {
  for (const [side, files = []] of Object.entries(trees)) {
    for (const [path, { text }] of files) {
      const file = join(folder, name, side, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text, "latin1");
    }
  }
}
