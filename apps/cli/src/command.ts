import { type Failure, RespoolError } from "@respool/model/errors";
import type { Option } from "commander";
import type { Invocation } from "./invocation.ts";
import type { Lines } from "./terminal/text.ts";

/** What a command has to say. Commands return it rather than print it, so `--json` is always exactly one value. */
export interface Outcome {
  /** Printed with `--json`. */
  reply?: unknown;
  /** Printed without `--json`. A generator costs nothing unless it is read. */
  lines?: Lines;
  /** On a terminal, the lines go through the pager. */
  paged?: boolean;
  /** Defaults to 0. A promise keeps the command running after it has printed. */
  exitCode?: number | Promise<number>;
}

/** A command's grammar, help and code. `--help` and `docs/commands.md` are both made from it. */
export interface Definition<Args extends unknown[] = unknown[], Options = unknown> {
  /** One line, for the list of commands. */
  summary: string;
  description: string;
  /** Descriptions by commander's syntax, such as `<ref>` or `[label]`. */
  arguments?: Record<string, string>;
  options?: Option[];
  /** Everything after the first argument is an argument too, even if it looks like an option. */
  passThrough?: boolean;
  examples: [command: string, purpose: string][];
  run(cli: Invocation, args: Args, options: Options): Promise<Outcome>;
}

/** A command that only groups others, such as `task`. */
export interface Family extends Pick<Definition, "summary" | "description" | "examples"> {
  subcommands: Record<string, Definition>;
}

/** A failure that calls for an exit code of its own. */
export class CommandFailure extends RespoolError {
  readonly exitCode: number;

  constructor({ code, message, hint }: Failure, exitCode: number) {
    super(code, message, hint);
    this.exitCode = exitCode;
  }
}
