import { count, duration, quantile, size } from "../../scripts/lib/figures.ts";

/** What one contender measured, in its row's unit. */
export interface Samples {
  name: string;
  values: number[];
}

/** Time is in milliseconds, and a rate is per second. In every unit but that, less is better. */
export type Unit = "time" | "bytes" | "count" | "rate";

/** What Respool aims for. `than` and `of` name one of the row's peers, and without them it is the best. */
export type Target = { timesBetter: number; than?: string } | { atMostTimes: number; of?: string } | { under: number };

/** One result. Respool's samples come first, and those of any peers, or of Respool at another size, follow. */
export interface Row {
  work: string;
  samples: Samples[];
  /** By default, time. */
  unit?: Unit;
  /** By default, the median. */
  statistic?: keyof typeof SHARES;
  targets?: Target[];
}

export interface Verdict {
  /** The target, in words. */
  target: string;
  outcome: "met" | "missed" | "no peer";
  /** The peer that it was measured against. */
  against?: Samples;
}

const SHARES = { median: 0.5, p99: 0.99, max: 1 };

const WORDS = {
  time: ["faster", "slower"],
  bytes: ["smaller", "larger"],
  count: ["fewer", "more"],
  rate: ["faster", "slower"],
} as const;

/** The one number that stands for a contender's samples. */
export function figure({ statistic = "median" }: Row, { values }: Samples): number {
  return quantile(values, SHARES[statistic]);
}

export function amount(value: number, unit: Unit = "time"): string {
  return { time: duration, bytes: size, count, rate: (rate: number) => `${count(Math.round(rate))}/s` }[unit](value);
}

/** A figure of which less is better. */
function cost(row: Row, samples: Samples): number {
  return row.unit === "rate" ? 1 / figure(row, samples) : figure(row, samples);
}

/** A store's growth can be zero or less, and is then no multiple of another's. */
export function hasRatio(row: Row, peer: Samples): boolean {
  return [row.samples[0], peer].every((samples) => samples && figure(row, samples) > 0);
}

/** Such as "3.2 times faster". */
export function ratioText(row: Row, ours: Samples, peer: Samples): string {
  if (!hasRatio(row, peer)) return "";
  const [better, worse] = WORDS[row.unit ?? "time"];
  const lead = cost(row, peer) / cost(row, ours);
  const times = Math.max(lead, 1 / lead);
  return `${times.toFixed(times < 3 ? 2 : 1)} times ${lead >= 1 ? better : worse}`;
}

/** Holds a row's figures, unrounded, to each of its targets. */
export function judge(row: Row): Verdict[] {
  const [ours, ...peers] = row.samples;
  if (!ours) return [];
  const [best] = peers.toSorted((a, b) => cost(row, a) - cost(row, b));
  const within = (target: string, share: number, name?: string): Verdict => {
    const against = name === undefined ? best : peers.find((peer) => peer.name === name);
    if (!against) return { target, outcome: "no peer" };
    return { target, against, outcome: cost(row, ours) <= share * cost(row, against) ? "met" : "missed" };
  };
  return (row.targets ?? []).map((target) => {
    const slower = row.unit === "rate" ? " slower" : "";
    if ("atMostTimes" in target)
      return within(`At most ${target.atMostTimes} times${slower}`, target.atMostTimes, target.of);
    if ("under" in target) {
      const outcome = figure(row, ours) < target.under ? "met" : "missed";
      return { target: `Under ${amount(target.under, row.unit)}`, outcome };
    }
    const [better] = WORDS[row.unit ?? "time"];
    return within(`${target.timesBetter} times ${better}`, 1 / target.timesBetter, target.than);
  });
}
