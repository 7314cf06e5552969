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
  { warmUps, rounds }: Plan,
  turn: (contender: T, round: number) => Promise<number>,
): Promise<Samples[]> {
  const runs = contenders.map((contender) => ({ contender, values: [] as number[] }));
  for (let round = 0; round < warmUps + rounds; round++) {
    const first = round % runs.length;
    for (const { contender, values } of [...runs.slice(first), ...runs.slice(0, first)]) {
      const ms = await turn(contender, round);
      if (round >= warmUps) values.push(ms);
    }
  }
  return runs.map(({ contender, values }) => ({ name: contender.name, values }));
}
