import type { Work } from "@respool/store";
import { behind, type Suspect } from "./suspects.ts";

export type Verdict = "good" | "bad" | "skip";

/** Steps of this size spread evenly, so tries after a skip land far from it and from each other. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/**
 * Halves the suspects until one is left, or only skipped ones are besides it. The last is taken to be bad.
 * Gives those left, oldest first.
 */
export async function narrow(
  work: Work,
  suspects: readonly Suspect[],
  judge: (suspect: Suspect, left: number) => Promise<Verdict>,
): Promise<Suspect[]> {
  let left = [...suspects];
  const skipped = new Set<Suspect>();
  for (let skips = 0; ; ) {
    const among = new Set(left);
    const weights = await weigh(work, among);
    const aim = ((0.5 + skips * GOLDEN) % 1) * left.length;
    const miss = (suspect: Suspect): number => Math.abs((weights.get(suspect) ?? 0) - aim);
    const open = left.slice(0, -1).filter((suspect) => !skipped.has(suspect));
    if (open.length === 0) return left;
    const next = open.reduce((best, suspect) => (miss(suspect) < miss(best) ? suspect : best));

    const verdict = await judge(next, left.length);
    skips = verdict === "skip" ? skips + 1 : 0;
    const judged = behind(next, among);
    if (verdict === "skip") skipped.add(next);
    else left = left.filter((suspect) => judged.has(suspect) === (verdict === "bad"));
  }
}

/** How many would be left, were each found bad. `among` is oldest first. */
async function weigh(work: Work, among: ReadonlySet<Suspect>): Promise<Map<Suspect, number>> {
  const weights = new Map<Suspect, number>();
  for (const suspect of among) {
    const [parent, other] = suspect.parents.filter((known) => among.has(known));
    weights.set(suspect, other ? behind(suspect, among).size : 1 + ((parent && weights.get(parent)) ?? 0));
    if (other) await work.advance(0);
  }
  return weights;
}
