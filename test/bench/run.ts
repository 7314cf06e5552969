import { messageOf } from "@respool/model/errors";
import { duration, timed } from "../../scripts/lib/figures.ts";
import { Bench, type Settings } from "./bench.ts";
import { machineLines, sectionText } from "./report.ts";
import { type Results, type Section, saveResults } from "./results.ts";
import type { Scenario } from "./scenario.ts";
import { NO_TREE, type Tree } from "./trees.ts";

/** Runs scenarios on trees, smallest first, printing and saving to `file` as it goes. One that fails stops no other. */
export async function runAll(scenarios: Scenario[], trees: Tree[], settings: Settings, file: string): Promise<Results> {
  const results: Results = { machine: machineLines(settings), sections: [], failures: [] };
  saveResults(file, results);
  console.log(results.machine.join("\n"));

  const runOn = async (bench: Bench, ...places: Scenario["runsOn"][]): Promise<void> => {
    const { name: tree, files } = bench.tree;
    const section: Section = { tree, files, rows: [], notes: [] };
    results.sections.push(section);
    for (const scenario of scenarios.filter(({ runsOn }) => places.includes(runsOn))) {
      if (files > (scenario.slowAbove ?? files)) {
        console.error(`Left out ${scenario.name} (${tree}), which takes minutes there. \`--only\` runs it.`);
        continue;
      }
      try {
        const { value: rows, ms } = await timed(() => scenario.run(bench));
        section.rows.push(...rows);
        console.error(`Ran ${scenario.name} (${tree}) in ${duration(ms)}.`);
      } catch (error) {
        console.error(`Failed: ${scenario.name} (${tree}).`, error);
        results.failures.push({ scenario: scenario.name, tree, error: messageOf(error) });
      }
      section.notes = [...bench.notes];
      saveResults(file, results);
    }
    if (section.rows.length + section.notes.length > 0) console.log(sectionText(section));
  };

  let smallest: Bench | undefined;
  for (const [at, tree] of trees.toSorted((a, b) => a.files - b.files).entries()) {
    const bench = new Bench(tree, settings, smallest);
    await (at === trees.length - 1 ? runOn(bench, "every tree", "largest tree") : runOn(bench, "every tree"));
    if (smallest) await bench.close();
    smallest ??= bench;
  }
  await smallest?.close();

  const bench = new Bench(NO_TREE, settings);
  await runOn(bench, "no tree");
  await bench.close();
  return results;
}
