import { realpathSync, statSync } from "node:fs";
import { parseArgs } from "node:util";
import { countOption, runMain, UsageError, userPath } from "../../scripts/lib/command-line.ts";
import { Bench } from "./bench.ts";
import { machineLines, resultsTable } from "./report.ts";
import type { Row } from "./row.ts";
import type { Scenario } from "./scenario.ts";
import { SCENARIOS } from "./scenarios/index.ts";
import { folderTree, generatedTree, NO_TREE, type Tree } from "./trees.ts";

const USAGE = `Usage: npm run bench -- [folder…] [--only scenario,…] [--rounds N]

Times Respool and its peers side by side, on copies of each folder or on a generated tree.
Scenarios: ${SCENARIOS.map(({ name }) => name).join(", ")}`;

await runMain(USAGE, async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { only: { type: "string", multiple: true }, rounds: { type: "string" }, help: { type: "boolean" } },
  });
  if (values.help) return console.log(USAGE);
  const scenarios = values.only?.flatMap((names) => names.split(",")).map(scenarioNamed) ?? SCENARIOS;
  const rounds = countOption("rounds", values.rounds);
  const trees = positionals.length > 0 ? positionals.map(treeAt) : [generatedTree(5000)];

  console.log(machineLines().join("\n"));
  const on = (...places: Scenario["runsOn"][]): Scenario[] => scenarios.filter(({ runsOn }) => places.includes(runsOn));
  let smallest: Bench | undefined;
  for (const [at, tree] of trees.toSorted((a, b) => a.files - b.files).entries()) {
    const bench = new Bench(tree, rounds, smallest);
    await runAll(at === trees.length - 1 ? on("every tree", "largest tree") : on("every tree"), bench);
    if (smallest) await bench.close();
    smallest ??= bench;
  }
  await smallest?.close();
  const bench = new Bench(NO_TREE, rounds);
  await runAll(on("no tree"), bench);
  await bench.close();
});

async function runAll(scenarios: Scenario[], bench: Bench): Promise<void> {
  if (scenarios.length === 0) return;
  console.log(`\n${bench.tree.name}`);
  const rows: Row[] = [];
  for (const scenario of scenarios) {
    console.error(`Running ${scenario.name}…`);
    rows.push(...(await scenario.run(bench)));
  }
  console.log(["", resultsTable(rows), "", ...bench.notes].join("\n"));
}

function scenarioNamed(name: string): Scenario {
  const scenario = SCENARIOS.find((scenario) => scenario.name === name);
  if (!scenario) throw new UsageError(`No scenario is called "${name}".`);
  return scenario;
}

function treeAt(path: string): Tree {
  const dir = userPath(path);
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`${dir} is not a folder.`);
  return folderTree(realpathSync(dir));
}
