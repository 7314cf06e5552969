import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { sized, systemCode } from "@respool/model";
import type { LargePath } from "@respool/store";
import { readConfig } from "../config.ts";
import type { Engine } from "../engine.ts";

const NAMED_PATHS = 3;

export interface Usage {
  /** What the store's files take. */
  bytes: number;
  budget: number | null;
  /** As last measured. */
  largest: LargePath[];
  /** Empty within the budget. */
  warnings: string[];
}

/** How the store stands against its budget. It costs a few stats. */
export function usageOf(engine: Engine): Usage {
  const [bytes, budget, largest] = [storeBytes(engine.home), budgetOf(engine), engine.store.sizes.largePaths()];
  if (budget === null || bytes <= budget) return { bytes, budget, largest, warnings: [] };
  const warnings = [
    `The store takes ${sized(bytes)}, over its budget of ${sized(budget)}. ` +
      "Run `respool gc`, remove some of `respool sessions`, or raise `budget` in config.json.",
    ...largest.slice(0, NAMED_PATHS).map(adviceOn),
  ];
  return { bytes, budget, largest, warnings };
}

function adviceOn({ dir, path, bytes, rule }: LargePath): string {
  if (dir === null) return `${path} takes ${sized(bytes)}, in a session with no checkout.`;
  return `${path} takes ${sized(bytes)}. To leave it out from now on, add \`${rule}\` to ${join(dir, ".respoolignore")}.`;
}

/** Read afresh, so that raising it needs no restart. A file that is being edited may not parse. */
function budgetOf({ home, config }: Engine): number | null {
  try {
    return readConfig(home).budget;
  } catch {
    return config.budget;
  }
}

function storeBytes(home: string): number {
  const files = ["store.db", "store.db-wal", ...namesIn(join(home, "packs")).map((name) => join("packs", name))];
  return files.reduce((sum, file) => sum + (statSync(join(home, file), { throwIfNoEntry: false })?.size ?? 0), 0);
}

function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return [];
    throw error;
  }
}
