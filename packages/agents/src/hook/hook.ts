import type { Moment } from "../reporter.ts";

/** What a command hook was given on standard input. Nobody has checked it. */
export type HookInput = Record<string, unknown>;

/** One agent's command hooks. This runs twice for every tool, so it imports nothing heavy. */
export interface Hook {
  /** What to report, in order. An event of no interest has nothing. */
  momentsOf(input: HookInput): Omit<Moment, "agent">[];
  /** What to print: `notice` is for the model, and `warning` for the user. */
  output(input: HookInput, said: { notice?: string; warning?: string }): object | undefined;
}
