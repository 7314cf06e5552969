import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { writeSessionFile } from "./session-files.ts";

/** Writes a session for an agent to open. It is dated to a whole second, which tells it from one that the agent wrote. */
export function writeUnopened(file: string, text: string): void {
  writeSessionFile(file, text);
  const second = Math.floor(Date.now() / 1000);
  utimesSync(file, second, second);
}

/** The sessions in a folder that their agent has written to, newest first. None, if the folder cannot be read. */
export function openedIn(
  folder: string,
  { recursive = false, named = /\.jsonl$/ } = {},
): { file: string; time: number }[] {
  try {
    return readdirSync(folder, { recursive, encoding: "utf8" })
      .filter((name) => named.test(name))
      .map((name) => join(folder, name))
      .map((file) => ({ file, time: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .filter(({ time }) => time % 1000 !== 0)
      .sort((a, b) => b.time - a.time);
  } catch {
    return [];
  }
}
