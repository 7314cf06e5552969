import type { ChangedPath, SkippedPath } from "@respool/client";
import { cyan, dim, green, line, red, type Text } from "../terminal/text.ts";
import { counted, number } from "./words.ts";

const MARKS: Record<ChangedPath["status"], Text> = { added: green("A"), modified: cyan("M"), deleted: red("D") };

/** How many paths a command lists in passing. `status`, `show` and `diff` list them all. */
export const FEW = 10;

export function changedPath({ path, status }: ChangedPath): Text {
  return line`${MARKS[status]} ${path}`;
}

/** One line for each path, in at most `most` lines. */
export function changedLines(changed: readonly ChangedPath[], most = FEW): Text[] {
  const shown = changed.length > most ? changed.slice(0, most - 1) : changed;
  const rest = changed.length - shown.length;
  return [...shown.map(changedPath), ...(rest > 0 ? [dim(`and ${number(rest)} more`)] : [])];
}

/** What a command captured on its way, as the end of a sentence. */
export function withCaptured(changed: readonly ChangedPath[]): string {
  return changed.length === 0 ? "." : `, with ${counted(changed.length, "file change")}:`;
}

export function skippedWarnings(skipped: readonly SkippedPath[]): Text[] {
  const shown = skipped.slice(0, FEW).map(({ path, reason }) => `Skipped ${path}: ${reason}`);
  const rest = skipped.length - shown.length;
  return rest > 0 ? [...shown, `Skipped ${number(rest)} more. \`respool status\` lists them all.`] : shown;
}
