import { realpathSync, statSync } from "node:fs";
import { parseArgs } from "node:util";
import { countOption, runMain, UsageError, userPath } from "../../scripts/lib/command-line.ts";
import { Bench } from "./bench.ts";
import { machineLines, resultsTable } from "./report.ts";
import type { Row, Scenario } from "./scenario.ts";
import { SCENARIOS } from "./scenarios/index.ts";
import { folderTree, generatedTree, type Tree } from "./trees.ts";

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
  const onTrees = scenarios.filter(({ needsNoTree }) => !needsNoTree);
  const alone = scenarios.filter(({ needsNoTree }) => needsNoTree);
  for (const tree of trees) await runAll(onTrees, tree, rounds);
  await runAll(alone, { name: "With no tree, between processes on loopback", writeTo: () => {} }, rounds);
});

async function runAll(scenarios: Scenario[], tree: Tree, rounds?: number): Promise<void> {
  if (scenarios.length === 0) return;
  console.log(`\n${tree.name}`);
  const bench = new Bench(tree, rounds);
  const rows: Row[] = [];
  for (const scenario of scenarios) {
    console.error(`Running ${scenario.name}…`);
    rows.push(...(await scenario.run(bench)));
  }
  console.log(["", resultsTable(rows), "", ...bench.notes].join("\n"));
  await bench.close();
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
