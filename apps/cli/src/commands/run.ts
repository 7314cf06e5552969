import type { Definition } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { recordCommand } from "../run/record-command.ts";
import { indented } from "../terminal/layout.ts";
import { dim, line } from "../terminal/text.ts";
import { changedLines, withCaptured } from "../views/paths.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[command: string[]]> = {
  summary: "Run a command, and record it with its file changes",
  description:
    "Runs a command, with no shell, and records it as a tool call and its result. The files that it changes are " +
    "credited to you, and what changed before it to `outside`. Of long output, the start and the end are recorded.\n\n" +
    "It exits as the command does: with 128 plus the signal that ended it, 127 if it is not found, or 126 if it " +
    "cannot be run. If the result cannot be recorded, it never exits 0. With --json, all of the command's output " +
    "goes to standard error.",
  arguments: { "<command...>": "the program and its arguments" },
  passThrough: true,
  examples: [
    ["respool run -- npm test", "record a test run"],
    ["respool run -- sh -c 'make && make check'", "name a shell to use its syntax"],
  ],
  async run(cli, [command]) {
    if (cli.branch !== undefined) await warnIfElsewhere(cli);
    const { stream: stderr } = cli.err;
    const echo = { stdout: cli.json ? stderr : cli.out.stream, stderr };
    const reply = await recordCommand(cli, { command, echo });
    // Standard output is the command's own, and a program may be reading standard error too.
    if (cli.err.isTerminal && !cli.json) {
      const heading = dim(line`Recorded as ${opId(reply.op)}${withCaptured(reply.changed)}`);
      await cli.err.print([heading, ...indented(changedLines(reply.changed))]);
    }
    return { reply, exitCode: reply.exitCode };
  },
};

async function warnIfElsewhere(cli: Invocation): Promise<void> {
  const { branches } = await cli.withSession((session, options) => session.branches(options));
  if (branches.some(({ current, checkouts }) => current && checkouts.length > 0)) return;
  await cli.warn(
    `${cli.branch} is not checked out. The command runs on this folder's files, and its changes stay here.`,
  );
}
