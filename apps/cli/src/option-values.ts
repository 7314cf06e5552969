import { LIMITS } from "@respool/model/limits";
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

/** Reads a number of bytes, such as `500MB` or `1.5GiB`. */
export function byteCount(value: string): number {
  const [, digits, prefix = "", binary] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?$/.exec(value.toLowerCase()) ?? [];
  const count = Math.round(Number(digits) * (binary ? 1024 : 1000) ** (prefix ? 1 + "kmgt".indexOf(prefix) : 0));
  if (Number.isSafeInteger(count) && count >= 1) return count;
  throw new InvalidArgumentError("Give a size, such as 500MB or 5GB.");
}

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** Reads a length of time, such as `90m` or `7d`, as seconds. */
export function seconds(value: string): number {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([smhdw])$/.exec(value) ?? [];
  const count = Number(digits) * (SECONDS[unit] ?? 0);
  if (count > 0 && count <= LIMITS.inviteSeconds) return count;
  throw new InvalidArgumentError("Give a time of at most ten years, such as 90m, 12h or 7d.");
}
