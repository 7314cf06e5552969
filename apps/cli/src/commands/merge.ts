import type { MergeBody } from "@respool/client";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { rewrite } from "../moves/rewrite.ts";
import { green, line } from "../terminal/text.ts";
import { textArgument } from "../text-argument.ts";

export const definition: Definition<[branch: string], Pick<MergeBody, "summary" | "squash" | "only">> = {
  summary: "Bring in a branch: its files, and its messages or a summary",
  description:
    "Merges a branch's files three ways, and adds the messages that this conversation lacks at its end. Where " +
    "edits overlap, the file is left in conflict, and the merge still exits 0. A merge that was undone can be made again. " +
    "It first captures the branch's checkout. The result must pass the guards, and a protected branch needs an approval.",
  arguments: { "<branch>": "the branch, or any other ref" },
  options: [
    new Option(
      "--summary <text>",
      "add this one message in place of the branch's, or - to read it from standard input",
    ),
    new Option("--squash", "add one summary in place of the branch's messages: --summary, or one written for you"),
    new Option("--only <part>", "bring in one half, and leave the other").choices(["files", "chat"]),
  ],
  examples: [
    ["respool merge idea", "its files and its messages"],
    ['respool merge idea --summary "Cached the prices"', "its files, and one message"],
    ["respool merge agent/cache --squash", "its files, and a summary of its messages"],
    ["respool merge task/tests --only files", "the files of a finished task"],
  ],
  async run(cli, [from], { only, squash, summary: given }) {
    const summary = await textArgument(cli, given);
    const heading = line`Merged ${only ? `only the ${only} of ` : ""}${green(from)}${summary || squash ? ", with a summary" : ""}`;
    return rewrite(cli, heading, (session, options) => session.merge({ from, summary, squash, only }, options));
  },
};
