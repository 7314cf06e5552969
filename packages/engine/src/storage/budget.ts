import { join } from "node:path";
import { sized } from "@respool/model";
import type { LargePath } from "@respool/store";
import { readConfig } from "../config.ts";
import type { Engine, Usage } from "../engine.ts";
import { isMeasured } from "./sizes.ts";

const NAMED_PATHS = 3;
/** Advice to leave out a path that is this small beside the largest would cost history, and save nothing. */
const NEGLIGIBLE = 0.05;

/** How the store stands against its budget. It costs a few stats. */
export function usageOf(engine: Engine): Usage {
  const [bytes, budget, largest] = [engine.store.bytes(), budgetOf(engine), engine.store.sizes.largePaths()];
  if (budget === null || bytes <= budget) return { bytes, budget, largest, warnings: [] };
  const isPending = largest.length === 0 && !isMeasured(engine.store);
  const warnings = [
    `The store takes ${sized(bytes)}, over its budget of ${sized(budget)}. ` +
      "Run `respool gc`, remove some of `respool sessions`, or raise `budget` in config.json." +
      (isPending ? " Its largest paths are not measured yet: `respool sessions --exact` names them." : ""),
    ...largest
      .filter((path) => path.bytes > (largest[0]?.bytes ?? 0) * NEGLIGIBLE)
      .slice(0, NAMED_PATHS)
      .map(adviceOn),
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
