import { Option } from "commander";
import { wholeNumber } from "./option-values.ts";

export interface ScratchOptions {
  timeout?: number;
  link?: string[];
}

/** The options of a command that is run in a scratch folder. `limit` describes the time limit. */
export function scratchOptions(limit: string): Option[] {
  return [
    new Option("--timeout <seconds>", limit).argParser(wholeNumber(1, 86_400)),
    new Option(
      "--link <path>",
      "an ignored path that it needs, from the top of the checkout; may be repeated",
    ).argParser((path, paths: string[] = []) => [...paths, path.replace(/^\.\/|\/+$/g, "")]),
  ];
}
