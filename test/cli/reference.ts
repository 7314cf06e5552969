import type { Command, Option } from "commander";
import { ABOUT_REFS, addCommands, exampleLines, fullName, rootCommand } from "../../apps/cli/src/program.ts";

const CONVENTIONS = `## Output and exit codes

| Exit code | Meaning |
| --- | --- |
| 0 | Done. |
| 1 | Refused or failed. |
| 2 | The command line is wrong. |
| 130 | Cancelled, by Ctrl-C or at a prompt. |

With \`--json\`, standard output is exactly one JSON value: the HTTP API's reply, with the pages of a list joined, or
\`{"error": {"code", "message", "hint"}}\`. Warnings and progress go to standard error.

Control characters in recorded text are printed as escapes, such as \`\\x1b\`. The exception is a patch sent to a pipe or
a file, which is exact unless \`--color\` is given.

## Environment

| Variable | Meaning |
| --- | --- |
| \`RESPOOL_HOME\` | The home: the store and its daemon. Default: \`respool\` in the platform's user data folder. |
| \`RESPOOL_SESSION\`, \`RESPOOL_AUTHOR\` | The defaults of \`--session\` and \`--author\`. |
| \`RESPOOL_PAGER\`, else \`PAGER\` | The pager on a terminal. Default: \`less\`. Empty or \`cat\` means none. |
| \`VISUAL\`, else \`EDITOR\` | The editor for \`rebase -i\`, as a shell command. Default: \`vi\`, on a terminal. |
| \`NO_COLOR\`, \`FORCE_COLOR\` | Turn colour off or on. Default: on for a terminal. |`;

/** The text of `docs/commands.md`, from the definitions that `--help` uses. */
export async function commandReference(): Promise<string> {
  const root = rootCommand();
  const commands = [...(await addCommands(root))];
  const index = commands
    .filter(([command]) => command.parent === root)
    .map(([command]) => [
      command.helpGroup().replace(/:$/, ""),
      `[\`${command.name()}\`](#${command.name()})`,
      command.summary(),
    ]);
  const sections = commands.flatMap(([command, { examples }]) => [
    `${command.parent === root ? "##" : "###"} ${fullName(command)}`,
    `\`respool ${fullName(command)} ${command.usage()}\``,
    prose(command.description()),
    table(["Argument or option", "Meaning"], parameterRows(command)),
    ["```sh", ...exampleLines(examples), "```"].join("\n"),
  ]);
  const parts = [
    "# Commands",
    "<!-- Generated from apps/cli/src/commands. To update: npx vitest run test/cli/reference.test.ts --update -->",
    "A command finds its checkout from the working directory upward, and starts the daemon if none runs.",
    prose(ABOUT_REFS),
    table(["Group", "Command", "Does"], index),
    "## Global options",
    "These go before or after the command's name.",
    table(["Option", "Meaning"], root.options.map(optionRow)),
    CONVENTIONS,
    ...sections,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function parameterRows(command: Command): string[][] {
  return [
    ...command.registeredArguments.map((argument) => [`\`${argument.name()}\``, prose(argument.description)]),
    ...command.options.filter((option) => !option.hidden).map(optionRow),
  ];
}

function optionRow({ flags, description, argChoices, mandatory }: Option): string[] {
  const choices = argChoices ? `: ${argChoices.map((choice) => `\`${choice}\``).join(", ")}` : "";
  return [`\`${flags}\``, `${prose(description)}${choices}${mandatory ? " (required)" : ""}`];
}

/** Help text as Markdown: flags, variables and placeholders become code. */
function prose(text: string): string {
  return text.replace(/`[^`]*`|(--[a-z-]+|RESPOOL_\w+|<\w+>\S*\w)/g, (match, bare) => (bare ? `\`${bare}\`` : match));
}

function table(heading: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [heading, heading.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}
