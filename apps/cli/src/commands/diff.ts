import { RespoolError } from "@respool/model/errors";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { patchLines, statLines } from "../views/diff.ts";

export const definition: Definition<[from?: string, to?: string], { stat?: boolean }> = {
  summary: "Show how files differ between two points",
  description:
    "Shows how files differ between two points, or between one point and the folder as it is now. Sent to a pipe " +
    "or a file, it is a patch that `git apply` accepts, binary files included.",
  arguments: {
    "[from]": "a ref, or a range A..B (default: HEAD)",
    "[to]": "a ref (default: the files as they are now)",
  },
  options: [new Option("--stat", "only count the changed lines of each file")],
  examples: [
    ["respool diff", "what is not captured yet"],
    ["respool diff tests-pass --stat", "what has changed since a checkpoint"],
    ["respool diff HEAD~4..HEAD > work.patch", "the last four messages' work, as a patch"],
  ],
  async run(cli, [from, to], { stat }) {
    if (from?.includes("..") && to !== undefined) {
      throw new RespoolError(
        "USAGE",
        "A range names both ends already.",
        "Use `respool diff A..B` or `respool diff A B`.",
      );
    }
    const reply = await cli.withSession((session, options) => session.diff({ from, to, stat }, options));
    return {
      reply,
      lines: stat ? statLines(reply.files, cli.out.width) : patchLines(reply.diff, cli.out.wantsExactBytes),
      paged: true,
    };
  },
};
