import { RespoolError } from "@respool/client";
import { z } from "zod";

const printable = z
  .string()
  .min(1)
  .refine((text) => !/\p{Cc}/u.test(text) && text.isWellFormed(), "must be printable text on one line");

/** In a route's path, these two would be taken for folders. */
const segment = printable.refine((text) => text !== "." && text !== "..", "names nothing");

export const ref = segment.max(1000);
export const REF = "An op id from `log`, a checkpoint's label, a branch, `HEAD`, or `<ref>~n` for n messages earlier.";
export const range = printable
  .max(1000)
  .describe("`A..B` is the messages after A, up to and including B. `..B` is all up to B. One ref is one message.");
export const name = segment.max(200);
export const words = z.string().refine((text) => /\S/.test(text), "must not be empty");
export const flag = z.boolean().optional();
export const only = z.enum(["files", "chat"]).optional().describe("Leave the other alone. By default both move.");
export const dryRun = flag.describe("Say what would change, and change nothing.");
export const offset = z.int().min(0).max(1e8).default(0).describe("To read on: the `next` of the page before.");
export const path = z
  .string()
  .min(1)
  .max(4096)
  .refine(
    (given) => !/^([/\\]|[a-z]:[/\\])|\0/i.test(given) && !given.split(/[/\\]/).includes(".."),
    "must be relative to the checkout, and stay inside it",
  );

export const INPUT_HINT = "Correct the input as the tool's schema describes, and call it again.";

export function badInput(message: string): RespoolError {
  return new RespoolError("BAD_REQUEST", message, INPUT_HINT);
}
