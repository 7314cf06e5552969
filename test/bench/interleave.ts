import type { Samples } from "./row.ts";

export interface Plan {
  /** Rounds that run first, and are not counted. */
  warmUps: number;
  rounds: number;
}

/**
 * Gives each contender one turn a round, and rotates who goes first, so that a busy moment falls on all alike.
 * `turn` gives the time of just the work to be measured.
 */
export async function interleave<T extends { name: string }>(
  contenders: readonly T[],
  plan: Plan,
  turn: (contender: T, round: number) => Promise<number>,
): Promise<Samples[]> {
  const samplesOf = await interleaveMany(contenders, plan, turn);
  return samplesOf((value) => value);
}

/** The same, where a turn measures several things. Its result gives the samples of whichever one is picked. */
export async function interleaveMany<T extends { name: string }, Result>(
  contenders: readonly T[],
  { warmUps, rounds }: Plan,
  turn: (contender: T, round: number) => Promise<Result>,
): Promise<(pick: (result: Result) => number) => Samples[]> {
  const runs = contenders.map((contender) => ({ contender, values: [] as Result[] }));
  for (let round = 0; round < warmUps + rounds; round++) {
    const first = round % runs.length;
    for (const { contender, values } of [...runs.slice(first), ...runs.slice(0, first)]) {
      const result = await turn(contender, round);
      if (round >= warmUps) values.push(result);
    }
  }
  return (pick) => runs.map(({ contender, values }) => ({ name: contender.name, values: values.map(pick) }));
}
