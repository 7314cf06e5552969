import { Option } from "commander";

/** The options that every command takes, before or after its name. */
export interface GlobalOptions {
  C?: string;
  session?: string;
  branch?: string;
  author?: string;
  json?: boolean;
  color?: boolean;
  pager?: boolean;
  version?: boolean;
}

/** The global options, but for those whose flag a command has among its `own`, with another meaning. */
export function globalOptions(own: readonly Option[] = []): Option[] {
  return [
    new Option("-C <dir>", "act as if started in that folder"),
    new Option("--session <id>", "the session (default: RESPOOL_SESSION, else the folder's most recently active)"),
    new Option("--branch <name>", "act on that branch, also if it is not checked out (default: this checkout's)"),
    new Option("--author <name>", "who acts (default: RESPOOL_AUTHOR, else your user name)"),
    new Option("--json", "print one JSON value, and never prompt"),
    new Option("--color", "colour the output, even in a pipe"),
    new Option("--no-color", "never colour the output"),
    new Option("--no-pager", "do not send long output through a pager"),
    new Option("-V, --version", "print the version"),
  ].filter((option) => !own.some((other) => other.name() === option.name()));
}
