import { InvalidArgumentError } from "commander";

/** A parser for an option whose value is a whole number in a range. */
export function wholeNumber(least: number, most = Number.POSITIVE_INFINITY): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    const range = Number.isFinite(most) ? `from ${least} to ${most}` : `of ${least} or more`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** Reads a number of tokens, such as `8000`, `50k` or `1.5m`. */
export function tokenCount(value: string): number {
  const [, digits, unit = ""] = /^(\d+|\d+\.\d+(?=[km]))([km])?$/.exec(value.toLowerCase()) ?? [];
  const count = Math.round(Number(digits) * (unit === "m" ? 1e6 : unit === "k" ? 1e3 : 1));
  if (Number.isSafeInteger(count) && count >= 1) return count;
  throw new InvalidArgumentError("Give a number of tokens, such as 8000 or 50k.");
}
