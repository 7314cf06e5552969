import { InvalidArgumentError } from "commander";

/** A parser for an option whose value is a whole number in a range. */
export function wholeNumber(least: number, most = Number.POSITIVE_INFINITY): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    const range = Number.isFinite(most) ? `from ${least} to ${most}` : `of ${least} or more`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}
