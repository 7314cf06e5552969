import { Option } from "commander";
import type { Definition } from "../../command.ts";
import { textArgument } from "../../text-argument.ts";
import { misuse } from "../../usage.ts";
import { endingLine } from "../../views/tasks.ts";

interface FinishOptions {
  result?: string;
  failed?: boolean;
  cancelled?: boolean;
}

export const definition: Definition<[name: string, result?: string], FinishOptions> = {
  summary: "End a task, and deliver its result",
  description:
    "Ends a task, and adds its result to the branch that started it, as one message. While a tool call is open " +
    "there, the result waits. The task's files stay on its branch, for `respool merge task/<name> --only files`.",
  arguments: {
    "<name>": "the task",
    "[result]": "its result, or - to read it from standard input (default: the last reply on its branch)",
  },
  options: [
    new Option("--result <text>", "the result, as an option"),
    new Option("--failed", "record that it failed").conflicts("cancelled"),
    new Option("--cancelled", "record that it was cancelled"),
  ],
  examples: [
    ["respool task finish audit", "deliver its last reply"],
    ["respool task finish audit - < report.md", "deliver a file's text"],
    ['respool task finish audit --failed "No network"', "say why it failed"],
  ],
  async run(cli, [name, argument], { result: option, failed, cancelled }) {
    if (argument !== undefined && option !== undefined) throw misuse("task finish", "Give the result only once.");
    const result = await textArgument(cli, argument ?? option);
    const outcome = failed ? "failed" : cancelled ? "cancelled" : "done";
    const reply = await cli.withSession((session, options) => session.finishTask(name, { outcome, result }, options));
    return { reply, lines: [endingLine(reply)] };
  },
};
