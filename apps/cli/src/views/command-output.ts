import { stripVTControlCharacters } from "node:util";

/** What a command printed, as lines without its colours. */
export function outputLines(output: string): string[] {
  return output.trim() === "" ? [] : stripVTControlCharacters(output).trimEnd().split(/\r?\n/);
}
