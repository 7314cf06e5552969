import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Agent, Place, Setting } from "../integration.ts";
import { readText, writeText } from "./files.ts";

/** What `install` did to one file. */
export interface Change {
  setting: Setting;
  /** The file's text before, or null if there was none, and after. */
  before: string | null;
  after: string;
  /** The lists and objects in it, and the folders around it, that were made for it. Outermost first. */
  madeKeys: string[][];
  madeFolders: string[];
}

/** One installation, kept in the home so that `uninstall` and `doctor` know exactly what it was. */
export interface Receipt {
  time: number;
  /** The programs that its settings name. */
  needs: string[];
  changes: Change[];
}

/** A damaged one counts as none, so that installing again mends it. */
export function readReceipt(agent: Agent, place: Place): Receipt | undefined {
  const text = readText(fileOf(agent, place));
  try {
    return text === null ? undefined : (JSON.parse(text) as Receipt);
  } catch {
    return undefined;
  }
}

/** `undefined` deletes it. It holds a copy of the user's settings, so it is private. */
export function writeReceipt(agent: Agent, place: Place, receipt: Receipt | undefined): void {
  writeText(fileOf(agent, place), receipt ? JSON.stringify(receipt) : null, 0o600);
}

function fileOf(agent: Agent, { home, global, dir }: Place): string {
  const where = global ? "global" : createHash("sha256").update(dir).digest("hex").slice(0, 16);
  return join(home, "installs", `${agent}-${where}.json`);
}
