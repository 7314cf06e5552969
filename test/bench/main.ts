import { realpathSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { countOption, runMain, UsageError, userPath } from "../../scripts/lib/command-line.ts";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { chartOf } from "./chart.ts";
import { sectionText, summaryText } from "./report.ts";
import { loadResults, type Results } from "./results.ts";
import { runAll } from "./run.ts";
import type { Scenario } from "./scenario.ts";
import { SCENARIOS } from "./scenarios/index.ts";
import { removeAtOnce } from "./settle.ts";
import { TOOLS } from "./tools/index.ts";
import { lackedBy } from "./tools/installed.ts";
import { respool } from "./tools/respool.ts";
import type { Tool } from "./tools/tool.ts";
import { folderTree, generatedTree, type Tree } from "./trees.ts";

const namesOf = (things: { name: string }[]): string => things.map(({ name }) => name).join(", ");
const TABLE = SCENARIOS.filter(({ extra }) => !extra);
const PEERS = TOOLS.filter((tool) => tool !== respool);

const USAGE = `Usage: npm run bench -- [folder…] [options]

Measures Respool and its peers side by side, on copies of each folder or on a generated tree, and prints Markdown.
The copies go in TMPDIR, which should be on a disk. It exits 1 if a scenario fails, but not if a target is missed.

  --table            run only the comparison of checkpoint stores
  --only NAME,…      run only these scenarios
  --skip NAME,…      leave these scenarios out
  --peers NAME,…     compare with only these peers, or with none if empty: ${namesOf(PEERS)}
  --rounds N         replace each scenario's own number of rounds
  --no-flush         do not flush the disk between turns
  --save FILE        save every sample here as JSON, and not in TMPDIR
  --from FILE,…      run nothing, and report saved runs; a later row replaces an earlier one
  --chart FILE       draw the results as SVG

In the comparison: ${namesOf(TABLE)}
Others: ${namesOf(SCENARIOS.filter(({ extra }) => extra))}

The peers need git, jj and watchman on PATH. The targets are set for three trees from Debian 12's Linux source:

  apt-get download linux-source-6.1 && dpkg-deb -x linux-source-6.1_*.deb deb
  tar -xf deb/usr/src/linux-source-6.1.tar.xz
  sed -i '/^# Debian packaging/,$d' linux-source-6.1/.gitignore    # that block ignores everything
  npm run bench -- --table linux-source-6.1/tools/perf linux-source-6.1/Documentation linux-source-6.1`;

const list = { type: "string", multiple: true } as const;
const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;

await runMain(USAGE, async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      ...{ only: list, skip: list, peers: list, from: list },
      ...{ rounds: text, save: text, chart: text },
      ...{ table: flag, "no-flush": flag, help: flag },
    },
  });
  if (values.help) return console.log(USAGE);

  const scratch = new Scratch("bench");
  let results: Results;
  if (values.from) {
    results = loadResults(itemsOf(values.from).map(userPath));
    const sections = results.sections.filter(({ rows }) => rows.length > 0);
    console.log([...results.machine, ...sections.map(sectionText)].join("\n"));
  } else {
    const skipped = pick<Scenario>("scenario", SCENARIOS, values.skip) ?? [];
    const chosen = pick<Scenario>("scenario", SCENARIOS, values.only) ?? (values.table ? TABLE : SCENARIOS);
    const peers = (pick<Tool>("peer", PEERS, values.peers) ?? PEERS).filter((peer) => lackedBy(peer).length === 0);
    const rounds = countOption("rounds", values.rounds);
    const trees = positionals.length > 0 ? positionals.map(treeAt) : [generatedTree(5000)];
    const file = values.save ? userPath(values.save) : join(tmpdir(), `respool-bench-${Date.now()}.json`);
    const scenarios = chosen
      .filter((scenario) => !skipped.includes(scenario))
      .map((scenario) => (values.only ? { ...scenario, slowAbove: undefined } : scenario));
    const settings = { scratch, tools: [respool, ...peers], rounds, flush: !values["no-flush"] };
    results = await runAll(scenarios, trees, settings, file);
    console.error(`\nEvery sample is in ${file}.`);
  }
  console.log(summaryText(results));
  if (values.chart) writeFileSync(userPath(values.chart), chartOf(results));
  await removeAtOnce(scratch.root);
  // A failed scenario may have left a process or a timer that would keep this one alive.
  if (results.failures.length > 0) process.exit(1);
});

function itemsOf(lists: string[]): string[] {
  return lists.flatMap((list) => list.split(",")).filter(Boolean);
}

/** The things that an option names, in their own order. `undefined` if it was not given. */
function pick<T extends { name: string }>(kind: string, things: T[], option?: string[]): T[] | undefined {
  if (!option) return undefined;
  const names = itemsOf(option);
  const unknown = names.find((name) => !things.some((thing) => thing.name === name));
  if (unknown) throw new UsageError(`No ${kind} is called "${unknown}".`);
  return things.filter(({ name }) => names.includes(name));
}

function treeAt(path: string): Tree {
  const dir = userPath(path);
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`${dir} is not a folder.`);
  return folderTree(realpathSync(dir));
}
