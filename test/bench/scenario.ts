import type { Bench } from "./bench.ts";
import type { Row } from "./row.ts";

/** One thing to measure. It throws if the work that it timed was not really done. */
export interface Scenario {
  /** What `--only` calls it. */
  name: string;
  /** With "no tree" it makes its own files. On the largest tree, `bench.smallest` serves rows that compare two trees. */
  runsOn: "every tree" | "largest tree" | "no tree";
  /** It is no part of the comparison of checkpoint stores, which `--table` runs. */
  extra?: boolean;
  /** On a tree with more files it takes minutes, so there it runs only if `--only` names it. */
  slowAbove?: number;
  run(bench: Bench): Promise<Row[]>;
}
