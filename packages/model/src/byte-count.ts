import { z } from "zod";

const WITH_UNIT = /^(\d+(?:\.\d+)?) ?([kKmMgGtT]?)[bB]?$/;
const EXPECTED = 'expected a number of bytes, or a size such as "500 MB"';

function bytesIn(size: string): number {
  const [, digits, unit = ""] = WITH_UNIT.exec(size) ?? [];
  return Math.round(Number(digits) * 1000 ** ["", "k", "m", "g", "t"].indexOf(unit.toLowerCase()));
}

/** A number of bytes, given as such or with a decimal unit. */
export const byteCount: z.ZodType<number, number | string> = z
  .union([z.number(), z.string().regex(WITH_UNIT, EXPECTED)], EXPECTED)
  .transform((size) => (typeof size === "string" ? bytesIn(size) : size))
  .pipe(z.int().positive());
