import { readFileSync } from "node:fs";
import { RespoolError } from "@respool/model/errors";
import { type Command, CommanderError, type Option } from "commander";
import type { Outcome } from "./command.ts";
import { COMMANDS } from "./commands/index.ts";
import { type GlobalOptions, globalOptions } from "./global-options.ts";
import type { Invocation } from "./invocation.ts";
import { addCommands, fullName, rootCommand } from "./program.ts";
import { helpHint } from "./usage.ts";

export type Action = (cli: Invocation) => Promise<Outcome>;

/** Reads a command line, filling in `globals` on the way, and gives what it asks for. Throws `USAGE`. */
export async function parseCommandLine(argv: string[], globals: GlobalOptions): Promise<Action> {
  let help = "";
  const keep = (text: string): void => {
    help += text;
  };
  const root = rootCommand().configureOutput({ writeOut: keep, writeErr: keep, outputError: () => {} });
  // Only the named command is loaded. The list of commands, and "Did you mean", need them all.
  const name = commandName(argv);
  const named = COMMANDS.find((listing) => listing.name === name);
  const commands = await addCommands(root, named && [named]);

  let action: Action | undefined;
  let reached = named?.name;
  collectGlobals(root, globalOptions(), globals);
  for (const [command, definition] of commands) {
    const shared = globalOptions("run" in definition ? definition.options : []);
    collectGlobals(command, shared, globals);
    if (!("run" in definition)) {
      command.hook("preSubcommand", (_, member) => {
        reached = fullName(member);
      });
      continue;
    }
    command.action(() => {
      action = (cli) =>
        definition
          .run(cli, command.processedArgs, ownOptions(command, shared))
          .catch((error: unknown) => Promise.reject(forCommandLine(error, fullName(command))));
    });
  }

  try {
    root.parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // Parsing may have stopped short of the flag.
    if (argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined).includes("--json")) globals.json = true;
    const showHelp: Action = async () => ({ reply: { help }, lines: help.trimEnd().split("\n") });
    if (error.exitCode === 0) return showHelp;
    if (!globals.version) {
      if (name === undefined && error.code === "commander.help" && !globals.json) {
        return async (cli) => ({ ...(await showHelp(cli)), exitCode: 2 });
      }
      throw usageError(error, reached);
    }
  }
  return globals.version || !action ? showVersion : action;
}

/** The first word that is neither a global option nor its value. */
function commandName(argv: string[]): string | undefined {
  const valued = globalOptions().filter((option) => option.required);
  const takesValue = (word?: string): boolean => valued.some((option) => (option.long ?? option.short) === word);
  return argv.find((word, at) => !word.startsWith("-") && !takesValue(argv[at - 1]));
}

function collectGlobals(command: Command, shared: readonly Option[], globals: GlobalOptions): void {
  for (const option of shared) {
    command.on(`option:${option.name()}`, (value?: string) => {
      Object.assign(globals, { [option.attributeName()]: value ?? !option.negate });
    });
  }
}

/** A command's options without the global ones, so that it can pass them on whole. */
function ownOptions(command: Command, shared: readonly Option[]): object {
  const names = shared.map((option) => option.attributeName());
  return Object.fromEntries(Object.entries(command.opts()).filter(([name]) => !names.includes(name)));
}

function usageError(error: CommanderError, command?: string): RespoolError {
  const [problem = "", suggestion] = error.message.replace(/^error: /, "").split(/\n\((Did you mean .*)\)$/);
  const sentence = problem.charAt(0).toUpperCase() + problem.slice(1).replace(/\.?$/, ".");
  const message =
    error.code === "commander.help"
      ? `Name one of ${command ? `the subcommands of \`${command}\`` : "Respool's commands"}.`
      : sentence;
  const hint = helpHint(command);
  return new RespoolError("USAGE", message, suggestion ? `${suggestion} ${hint}` : hint);
}

/** The daemon sends a caller with a bad request to the API's description. Here it came from a bad argument. */
function forCommandLine(error: unknown, command: string): unknown {
  if (!(error instanceof RespoolError) || !error.hint.includes("/openapi.json")) return error;
  return new RespoolError(error.code, error.message, helpHint(command));
}

async function showVersion(): Promise<Outcome> {
  // Built chunks lie flat in dist/, next to the package's manifest.
  const manifest = readFileSync(new URL("../package.json", import.meta.url), "utf8");
  const { version } = JSON.parse(manifest) as { version: string };
  return { reply: { version }, lines: [`respool ${version}`] };
}
