import { inspect, parseArgs } from "node:util";
import { messageOf } from "@respool/model";
import { countOption, runMain, UsageError } from "../../scripts/lib/command-line.ts";
import { count, duration, table } from "../../scripts/lib/figures.ts";
import { Scratch } from "../../scripts/lib/scratch.ts";
import { fuzz } from "./target.ts";
import { ON_DAEMON, PARSERS } from "./targets.ts";

const TARGETS = { ...PARSERS, ...ON_DAEMON };
const USAGE = `Usage: npm run fuzz -- [target…] [--seed N] [--count N]

Damages valid input at random, and checks what becomes of it. Each case has a seed, counting from --seed (default: 1).
--count is the number of cases for each target (default: about ten seconds' worth, or 100 on a daemon).
With --count 1, a failure shows its input.

Targets: ${Object.keys(TARGETS).join(", ")}.`;

await runMain(USAGE, async () => {
  const options = { seed: { type: "string" }, count: { type: "string" }, help: { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ allowPositionals: true, options });
  if (values.help) return console.log(USAGE);
  const unknown = positionals.find((name) => !Object.hasOwn(TARGETS, name));
  if (unknown) throw new UsageError(`There is no target "${unknown}".`);
  const [first, cases] = [countOption("seed", values.seed) ?? 1, countOption("count", values.count)];

  const [scratch, rows] = [new Scratch("fuzz"), [] as string[][]];
  for (const [name, target] of Object.entries(TARGETS)) {
    if (positionals.length > 0 && !positionals.includes(name)) continue;
    const started = performance.now();
    const { taken, refused, failures } = await fuzz(target, scratch, first, cases ?? 100 * target.round);
    for (const { seed, error, input } of failures) {
      const detail =
        cases === 1
          ? inspect({ input, error }, { depth: 6, maxStringLength: 3000 })
          : messageOf(error).replace(/\s+/g, " ").slice(0, 200);
      console.error(`npm run fuzz -- ${name} --seed ${seed} --count 1\n  ${detail}`);
      process.exitCode = 1;
    }
    rows.push([name, ...[taken, refused, failures.length].map(count), duration(performance.now() - started)]);
  }
  console.log(table(["Target", "Taken", "Refused", "Failed", "Time"], rows));
  scratch.close();
});
