import type { Bench } from "./bench.ts";
import type { Samples } from "./interleave.ts";

/** One line of the report. Respool's samples come first, and each peer's are compared with them. */
export interface Row {
  work: string;
  samples: Samples[];
}

/** One thing to measure. It throws if the work that it timed was not really done. */
export interface Scenario {
  /** What `--only` calls it. */
  name: string;
  /** It makes its own files, so it runs once, however many folders are given. */
  needsNoTree?: boolean;
  run(bench: Bench): Promise<Row[]>;
}
