import { text as readText } from "node:stream/consumers";
import type { Invocation } from "./invocation.ts";

/** Text from the command line, where `-` stands for standard input. */
export async function textArgument<Given extends string | undefined>(
  cli: Invocation,
  given: Given,
): Promise<Given | string> {
  return given === "-" ? cli.cancellable(readText(process.stdin)) : given;
}
