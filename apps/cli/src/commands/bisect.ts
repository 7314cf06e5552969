import type { BisectReply } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { type ScratchOptions, scratchOptions } from "../scratch-options.ts";
import { indented } from "../terminal/layout.ts";
import { bold, dim, line, type Text } from "../terminal/text.ts";
import { outputLines } from "../views/command-output.ts";
import { opLines } from "../views/op.ts";
import { changedLines } from "../views/paths.ts";
import { section } from "../views/section.ts";
import { counted, opId, short } from "../views/words.ts";

const OUTPUT_LINES = 10;

export const definition: Definition<[command: string[]], ScratchOptions & { good: string; bad?: string }> = {
  summary: "Find the change that broke something, and the prompt behind it",
  description:
    "Runs a command on the files at points between a good one and a bad one, going into merged branches. Exit 0 is " +
    "good, 125 skips the point, and anything else is bad. It runs with no shell and with your environment, at the " +
    "top of a scratch folder that borrows ignored dependencies such as node_modules. The checkout and the log stay " +
    "as they are. If skips leave several candidates, it lists them and exits 1.",
  arguments: { "<command...>": "the program and its arguments" },
  passThrough: true,
  options: [
    new Option("--good <ref>", "a point at which the command passes").makeOptionMandatory(),
    new Option("--bad <ref>", "a later point at which it fails (default: HEAD)"),
    ...scratchOptions("count a run as bad after this long"),
  ],
  examples: [
    ["respool bisect --good tests-pass --bad HEAD -- npm test", "since a checkpoint"],
    ["respool bisect --good HEAD~40 --link .env -- ~/check.sh", "with a script from outside the project"],
  ],
  async run(cli, [command], flags) {
    const body = { ...flags, command, env: process.env as Record<string, string> };
    const reply = await cli.withSession((session, options) => session.bisect(body, options));
    await cli.warn(...reply.warnings);
    return { reply, lines: resultLines(reply, cli.out.width - 2), exitCode: reply.op === null ? 1 : 0 };
  },
};

function resultLines(
  { op, prompt, promptText, changed, candidates, runs, output }: BisectReply,
  width: number,
): Text[] {
  const after = `After ${counted(runs, "run")}`;
  if (op === null) {
    const heading = `${after}, skips leave the answer open. The first bad change is one of these:`;
    return [heading, ...indented(opLines(candidates, width))];
  }
  const { author, branch } = candidates[0] ?? {};
  return [
    line`${after}, the first bad change is ${opId(op)}${author ? `, by ${author}` : ""}, on ${branch ?? ""}.`,
    ...indented(changedLines(changed)),
    ...section("Prompt", prompt === null ? [] : [line`${opId(prompt)} ${bold(promptText ?? "")}`]),
    ...section("Output", outputLines(output).slice(-OUTPUT_LINES), "its end"),
    "",
    dim(`To see the change, run \`respool show ${short(op)}\`. To take it back, \`respool revert ${short(op)}\`.`),
  ];
}
