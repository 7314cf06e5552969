import { resolve } from "node:path";
import { messageOf, systemCode } from "@respool/model/errors";

export class UsageError extends Error {}

/** Runs a script's main function. A failure exits 1, and bad usage exits 2. */
export async function runMain(usage: string, main: () => Promise<void>): Promise<void> {
  try {
    await main();
  } catch (error) {
    const misused = error instanceof UsageError || systemCode(error)?.startsWith("ERR_PARSE_ARGS");
    console.error(misused ? `${messageOf(error)}\n\n${usage}` : error);
    process.exit(misused ? 2 : 1);
  }
}

/** A path as the user meant it: npm runs scripts in the package's folder, and keeps the user's in `INIT_CWD`. */
export function userPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? "", path);
}

/** The value of an option that takes a positive whole number, if it was given. */
export function countOption(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^[1-9]\d*$/.test(value)) throw new UsageError(`--${name} takes a positive whole number, not "${value}".`);
  return Number(value);
}
