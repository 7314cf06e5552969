import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { roomIn } from "../../../packages/store/src/reserve.ts";
import { countOption, runMain, UsageError } from "../../../scripts/lib/command-line.ts";
import { Scratch } from "../../../scripts/lib/scratch.ts";
import { compileIntercept, Machine } from "./machine.ts";
import { SCENARIOS } from "./scenarios.ts";
import { FAULTS } from "./steps.ts";
import { type Result, Sweep } from "./sweep.ts";

const FAULT_NAMES = ["crash", ...FAULTS.map(({ name }) => name)];
const COLUMNS = ["steps", "crashes", "errors", "second", "missed", "failed"] as const;
const USAGE = `Usage: npm run test:faults -- [options]

Injects faults at every file step of each scenario, and checks that nothing is lost. It needs Linux, glibc and cc.

  --scenario NAME  ${Object.keys(SCENARIOS).join(", ")}
  --fault FAULT    ${FAULT_NAMES.join(", ")}; with +, later calls fail too
  --step STEP      As a failure names it, or its first parts, as in "sync" or "write:home/store.db-wal"
  --exhaustive     Inside a run of like steps, such as one commit's writes, give each step every error, and not one
  --brief          Skip the inside of such runs
  --every N        Run only one trial in N
  --list           Only list the steps
  --jobs N         How many scenarios run at once`;

await runMain(USAGE, async () => {
  const { values } = parseArgs({
    options: {
      scenario: { type: "string", multiple: true },
      fault: { type: "string" },
      step: { type: "string" },
      exhaustive: { type: "boolean" },
      brief: { type: "boolean" },
      every: { type: "string" },
      list: { type: "boolean" },
      jobs: { type: "string" },
    },
  });
  const queue = (values.scenario ?? Object.keys(SCENARIOS)).map((name) => {
    const scenario = SCENARIOS[name];
    if (!scenario) throw new UsageError(`There is no scenario "${name}".`);
    return { name, scenario };
  });
  if (values.fault && !FAULT_NAMES.includes(values.fault)) throw new UsageError(`There is no fault "${values.fault}".`);
  if (process.platform !== "linux") throw new UsageError("This runs only on Linux.");
  const choice = { ...values, every: countOption("every", values.every) };
  const jobs = Math.min(queue.length, countOption("jobs", values.jobs) ?? availableParallelism());

  const library = compileIntercept(new Scratch("faults").root);
  // In memory, a sync costs nothing. A kill loses nothing that was written, synced or not.
  if (existsSync("/dev/shm") && roomIn("/dev/shm") > 2e9) process.env.TMPDIR = "/dev/shm";
  const scratch = new Scratch("faults");
  const results: Result[] = [];
  const row = (name: string, cells: readonly (string | number)[]) =>
    console.log(name.padEnd(14) + cells.map((cell) => `${cell}`.padStart(9)).join(""));

  const work = async () => {
    const root = scratch.folder("job");
    const [machine, peer] = [new Machine(join(root, "ours"), library), new Machine(join(root, "peer"))];
    for (let next = queue.shift(); next; next = queue.shift()) {
      const { name, scenario } = next;
      const [sweep, started] = [new Sweep(name, machine, peer, choice), performance.now()];
      if (values.list) {
        for (const step of await sweep.rehearse(scenario)) console.log(`${name} ${step.name}`);
        continue;
      }
      const result = await sweep.run(scenario);
      results.push(result);
      const seconds = Math.round((performance.now() - started) / 1000);
      row(name, [...COLUMNS.map((column) => result[column]), seconds]);
    }
    await Promise.all([machine.kill(), peer.kill()]);
  };
  if (!values.list) row("scenario", [...COLUMNS, "seconds"]);
  await Promise.all(Array.from({ length: jobs }, work));
  if (values.list) return;

  const total = (count: (result: Result) => number) => results.reduce((sum, result) => sum + count(result), 0);
  const failed = total(({ failed }) => failed);
  const trials = total(({ crashes, errors, second, missed }) => crashes + errors + second - missed);
  row(
    "all",
    COLUMNS.map((column) => total((result) => result[column])),
  );
  console.log(`${trials - failed} passed, ${failed} failed`);
  if (trials === 0) throw new UsageError("No step matches. --list gives them.");
  if (failed > 0) process.exitCode = 1;
});
