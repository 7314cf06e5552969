import { shellLine, toPaste } from "@respool/model/shell-line";
import { Option } from "commander";
import type { Definition } from "../../command.ts";
import { bold, dim, green, line } from "../../terminal/text.ts";
import { textArgument } from "../../text-argument.ts";

export const definition: Definition<[name?: string], { prompt?: string }> = {
  summary: "Fork a branch for background work",
  description: "Captures, and forks the branch `task/<name>` from the present. This checkout stays where it is.",
  arguments: { "[name]": "the task's name (default: a number)" },
  options: [new Option("--prompt <text>", "a first user message on its branch, or - to read it from standard input")],
  examples: [['respool task start audit --prompt "Find unused exports"', "start one with its request"]],
  async run(cli, [name], options) {
    const prompt = await textArgument(cli, options.prompt);
    const reply = await cli.withSession((session, options) => session.startTask({ name, prompt }, options));
    const [there, finish] = [shellLine(["--branch", reply.branch]), toPaste("respool task finish", [reply.name])];
    const lines = [
      line`Started task ${bold(reply.name)} on branch ${green(reply.branch)}.`,
      dim(`To work there, add \`${there}\` to a command. To end it, run ${finish}.`),
    ];
    return { reply, lines };
  },
};
