import { Option } from "commander";
import type { Definition } from "../../command.ts";
import { type ScratchOptions, scratchOptions } from "../../scratch-options.ts";
import { bold, line } from "../../terminal/text.ts";

export const definition: Definition<[name: string, command: string[]], ScratchOptions & { onCheckpoint?: boolean }> = {
  summary: "Add a guard, or replace the one of that name",
  description: "The command runs with no shell, at the top of the files, with the PATH that you have now.",
  arguments: { "<name>": "the guard's name", "<command...>": "after `--`, the program and its arguments" },
  options: [
    new Option("--on-checkpoint", "also run it before a checkpoint gets a label"),
    ...scratchOptions("fail it after this long (default: 300)"),
  ],
  examples: [
    ["respool guard add tests --timeout 600 -- npm test", "run the tests for each merge"],
    ["respool guard add lint --on-checkpoint -- sh -c 'make lint'", "and this for labels too"],
  ],
  async run(cli, [name, command], flags) {
    const body = { name, command, path: process.env.PATH, ...flags };
    const reply = await cli.withSession((session, options) => session.addGuard(body, options));
    const what = reply.onCheckpoint ? "Merges and labelled checkpoints" : "Merges";
    return { reply, lines: [line`${what} must now pass the guard ${bold(name)}.`] };
  },
};
