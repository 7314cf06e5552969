import { parseArgs } from "node:util";
import { countOption, runMain, userPath } from "../../scripts/lib/command-line.ts";
import { count, duration, quantile, table } from "../../scripts/lib/figures.ts";
import { ROOT } from "../../scripts/lib/programs.mjs";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { gitHistory } from "./git-history.ts";
import { packageHistory } from "./package-history.ts";
import { type Outcome, replay } from "./replay.ts";

const USAGE = `Usage: npm run replay -- [--git repository]… [--npm package]… [--steps N] [--seed N] [--no-rewinds]

Records real histories as sessions, rewinds to every step in random order, and compares with the originals.
For a git history it also compares the blame of every line with git's, of which 98% must agree.
By default: this repository's commits, and the last 25 releases of commander. --steps keeps the last N of each.`;

const MOST_SHOWN = 20;
const LEAST_AGREEMENT = 0.98;

const FIGURES: Record<string, (outcome: Outcome) => string> = {
  Steps: ({ steps }) => count(steps),
  "Files compared": ({ files }) => count(files),
  "Bytes compared": ({ bytes }) => count(bytes),
  "Messages compared": ({ messages }) => count(messages),
  Mismatches: ({ mismatches }) => count(mismatches.length),
  "Append: median (slowest)": ({ appendTimes }) => spread(appendTimes),
  "Rewind: median (slowest)": ({ rewindTimes }) => spread(rewindTimes),
  "`verify --rebuild`": ({ verifyTime }) => duration(verifyTime),
  "Lines blamed": ({ blame }) => (blame ? count(blame.lines) : "-"),
  "Agree with `git blame`": ({ blame }) =>
    blame?.lines ? `${((100 * blame.agreeing) / blame.lines).toFixed(2)}%` : "-",
  "Blame: median (slowest)": ({ blame }) => spread(blame?.times ?? []),
};

await runMain(USAGE, async () => {
  const { values } = parseArgs({
    options: {
      git: { type: "string", multiple: true },
      npm: { type: "string", multiple: true },
      steps: { type: "string" },
      seed: { type: "string" },
      "no-rewinds": { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  const { git = [], npm = [] } = values.git || values.npm ? values : { git: [ROOT], npm: ["commander"] };
  const steps = countOption("steps", values.steps);
  const seed = countOption("seed", values.seed) ?? 1;

  const scratch = new Scratch("replay");
  const histories = [
    ...git.map((repository) => gitHistory(userPath(repository), steps, scratch)),
    ...npm.map((name) => packageHistory(name, steps ?? 25, scratch)),
  ];
  const outcomes: Outcome[] = [];
  for (const history of histories) {
    console.error(`Replaying: ${history.name}…`);
    outcomes.push(await replay(history, { seed, rewinds: !values["no-rewinds"] }, scratch));
  }

  const rows = Object.entries(FIGURES).map(([title, figure]) => [title, ...outcomes.map(figure)]);
  console.log(`\n${table([`Seed ${seed}`, ...outcomes.map(({ name }) => name)], rows)}`);
  for (const { name, mismatches } of outcomes.filter(({ mismatches }) => mismatches.length > 0)) {
    console.error([`\nFirst mismatches in ${name}:`, ...mismatches.slice(0, MOST_SHOWN)].join("\n  "));
    process.exitCode = 1;
  }
  for (const { name, blame } of outcomes) {
    if (!blame || blame.agreeing >= LEAST_AGREEMENT * blame.lines) continue;
    console.error([`\nToo few lines agree with git in ${name}:`, ...blame.worst.slice(0, MOST_SHOWN)].join("\n  "));
    process.exitCode = 1;
  }
});

function spread(times: readonly number[]): string {
  return times.length === 0 ? "-" : `${duration(quantile(times, 0.5))} (${duration(quantile(times, 1))})`;
}
