import { Command } from "commander";
import type { Definition, Family } from "./command.ts";
import { COMMANDS, type Listing } from "./commands/index.ts";
import { globalOptions } from "./global-options.ts";

export const ABOUT =
  "Respool records an agent's conversation and its files in one log, so that both go back together to any message.";

export const ABOUT_REFS =
  "A ref is an op id, a unique prefix of one, a checkpoint's label, a branch, HEAD, or <ref>~n: the point of the " +
  "message n places before the last.";

const FIRST_STEPS: Definition["examples"] = [
  ["respool demo", "watch a rewind, and a merge of offline work"],
  ["respool init", "start recording this folder"],
  ["respool rewind", "pick a message, and go back to it"],
  ["respool help rewind", "read about one command"],
];

/** The root command, with the global options and no commands yet. */
export function rootCommand(): Command {
  const root = new Command("respool")
    .description(`${ABOUT}\n\n${ABOUT_REFS}`)
    .usage("[options] <command>")
    .enablePositionalOptions()
    .exitOverride()
    .helpOption("-h, --help", "show help")
    .helpCommand(false)
    .addHelpText("after", () => examplesHelp(FIRST_STEPS));
  for (const option of globalOptions()) root.addOption(option);
  return root;
}

type Added = [Command, Definition | Family];

/** Loads commands, all of them by default, and adds them to the root. Gives the definition of each, subcommands too. */
export async function addCommands(
  root: Command,
  listings: Listing[] = COMMANDS,
): Promise<Map<Command, Definition | Family>> {
  const loaded = await Promise.all(listings.map(async (listing) => ({ ...listing, ...(await listing.load()) })));
  const added = loaded.flatMap(({ name, group, definition }) =>
    define(root.command(name).helpGroup(`${group}:`), definition),
  );
  root.commandsGroup("Help:").helpCommand("help [command]", "Show a command's options and examples");
  root.configureHelp({ subcommandTerm: (command) => command.name() });
  return new Map(added);
}

function define(command: Command, definition: Definition | Family): Added[] {
  command
    .summary(definition.summary)
    .description(definition.description)
    .addHelpText("after", () => `${examplesHelp(definition.examples)}\n\n${globalsHelp()}`);
  if ("run" in definition) {
    // Without an action, commander would insist on a subcommand.
    if ("subcommands" in definition) command.action(() => {});
    command.passThroughOptions(definition.passThrough ?? false);
    for (const [syntax, about] of Object.entries(definition.arguments ?? {})) command.argument(syntax, about);
    for (const option of definition.options ?? []) command.addOption(option);
  }
  for (const option of globalOptions(command.options)) command.addOption(option.hideHelp());
  const members = "subcommands" in definition ? Object.entries(definition.subcommands) : [];
  return [[command, definition], ...members.flatMap(([name, member]) => define(command.command(name), member))];
}

/** What is typed after `respool`, such as `task start`. */
export function fullName(command: Command): string {
  return command.parent?.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

/** Examples as a shell would take them, each with its purpose as a comment. */
export function exampleLines(examples: Definition["examples"]): string[] {
  const width = Math.max(...examples.map(([command]) => command.length));
  return examples.map(([command, purpose]) => `${command.padEnd(width)}  # ${purpose}`);
}

function examplesHelp(examples: Definition["examples"]): string {
  return ["\nExamples:", ...exampleLines(examples)].join("\n  ");
}

function globalsHelp(): string {
  return "Options for every command, such as -C, --branch and --json, are in `respool --help`.";
}
