import { RespoolError } from "@respool/model/errors";

/** A command line that parses, but whose parts do not go together. */
export function misuse(command: string, message: string): RespoolError {
  return new RespoolError("USAGE", message, helpHint(command));
}

export function helpHint(command?: string): string {
  return command
    ? `Run \`respool ${command} --help\` for its options and examples.`
    : "Run `respool --help` for the list of commands.";
}
