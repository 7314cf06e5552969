import { createContext, Script } from "node:vm";
import { RespoolError } from "@respool/model/errors";
import type { Scratch } from "../../scripts/lib/scratch.ts";
import { Random } from "../support/random.ts";

/** Milliseconds after which a case counts as a hang. Nearly all take under ten. */
const PATIENCE = 20_000;

/** One case. It throws if a property fails, and otherwise says whether the input was taken or refused. */
export type Case = (random: Random, show: (input: unknown) => void) => boolean | Promise<boolean>;

export interface Target {
  /** How many cases make one round, which takes about a tenth of a second, or one case if that is longer. */
  round: number;
  start(scratch: Scratch): Case | Promise<Case>;
}

export interface Outcome {
  taken: number;
  refused: number;
  failures: { seed: number; error: unknown; input: unknown }[];
}

/** Runs the cases with seeds from `first` on. Each depends only on its seed. */
export async function fuzz(target: Target, scratch: Scratch, first: number, count: number): Promise<Outcome> {
  const outcome: Outcome = { taken: 0, refused: 0, failures: [] };
  const run = await target.start(scratch);
  for (let seed = first; seed < first + count && outcome.failures.length < 20; seed++) {
    let input: unknown;
    let timer: NodeJS.Timeout | undefined;
    const hang = new Promise<never>((_, reject) => (timer = setTimeout(reject, 6 * PATIENCE, new Error("It hangs."))));
    try {
      const isTaken = await Promise.race([
        hang,
        interruptibly(() => run(new Random(seed), (given) => (input = given))),
      ]);
      outcome[isTaken ? "taken" : "refused"]++;
    } catch (error) {
      outcome.failures.push({ seed, error, input });
    }
    clearTimeout(timer);
  }
  return outcome;
}

const [script, context] = [new Script("run()"), createContext()];

/** Only a script can be stopped in the middle of a loop or a regular expression. */
function interruptibly<T>(run: () => T): T {
  return script.runInContext(Object.assign(context, { run }), { timeout: PATIENCE });
}

/** `assert` parses its caller's source for a message, which takes so long that a failure would pass for a hang. */
export function holds(property: unknown, message = "A property does not hold."): void {
  if (!property) throw new Error(message);
}

/** Passes over a refusal with one of these codes, or with any that blames the input. Rethrows all else. */
export function refusal(error: unknown, ...codes: string[]): undefined {
  const isBug = (code: string) => /^(INTERNAL|STORE_|OBJECT_MISSING|DAEMON_|WRITE_FAILED)/.test(code);
  if (error instanceof RespoolError && (codes.length > 0 ? codes.includes(error.code) : !isBug(error.code))) return;
  throw error;
}

/** What `run` gives, or `undefined` if it refuses with one of these codes. */
export function unlessRefused<T>(run: () => T, ...codes: string[]): T | undefined {
  try {
    return run();
  } catch (error) {
    return refusal(error, ...codes);
  }
}
