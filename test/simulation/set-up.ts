import type { Op } from "@respool/model";
import type { Random } from "../support/random.ts";
import type { Machines } from "./machines.ts";
import { Replica } from "./replica.ts";

/** Two to six replicas of the session that `first` starts, whose clocks disagree. */
export async function skewedReplicas(machines: Machines, random: Random, first: Op): Promise<Replica[]> {
  const taken = await machines.take(2 + random.int(5));
  const replicas = taken.map((machine, index) => new Replica(machine, `author-${index + 1}`, first));
  for (const { clock } of replicas) clock.now = random.pick([0, 1000, 1e12]);
  return replicas;
}

/**
 * The actions' names, each repeated by its weight times a factor drawn for this run. So some runs are live and others
 * offline, some full of rewinds and others free of them.
 */
export function scaledChoices<Name extends string>(random: Random, actions: Record<Name, { weight: number }>): Name[] {
  return (Object.keys(actions) as Name[]).flatMap((name) =>
    Array.from({ length: actions[name].weight * random.pick([0, 1, 1, 1, 2, 3]) }, () => name),
  );
}

/** Between two actions a clock may stand still, go on, or go back. */
export function stepClock(random: Random, { clock }: Replica): void {
  clock.now += random.pick([0, 0, 1, 50, -30]);
}
