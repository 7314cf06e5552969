import { shellLine } from "@respool/model/shell-line";
import { Option } from "commander";
import type { Definition } from "../command.ts";
import { dim, line } from "../terminal/text.ts";
import { counted, opId, short } from "../views/words.ts";

const MOST_LISTED = 20;

export const definition: Definition<[ref?: string], { branch: string; squash?: boolean }> = {
  summary: "Commit the session's turns on a new git branch",
  description:
    "Makes one commit for each turn that changed files, with its prompt as the message, on a new git branch that " +
    "starts at the commit where the session began. HEAD, the index and the files stay as they are. It needs git.",
  arguments: { "[ref]": "the point or Respool branch to export (default: where things stand)" },
  options: [
    new Option("--branch <name>", "the git branch to make").makeOptionMandatory(),
    new Option("--squash", "one commit for all turns"),
  ],
  examples: [
    ["respool git-export --branch cart", "a commit for each turn"],
    ["respool git-export tests-pass --branch cart --squash", "one commit, up to a checkpoint"],
  ],
  async run(cli, [at], { branch: name, squash }) {
    const reply = await cli.withSession((session, options) => session.gitExport({ name, at, squash }, options));
    await cli.warn(...reply.warnings);
    const { commits, base } = reply;
    const earlier = commits.length - MOST_LISTED;
    const lines = [
      `Made the git branch ${name}, with ${counted(commits.length, "commit")} ${base ? `on ${short(base)}` : "and no base"}.`,
      ...(earlier > 0 ? [dim(`  … ${counted(earlier, "earlier commit")}`)] : []),
      ...commits.slice(-MOST_LISTED).map(({ commit, subject }) => line`  ${opId(commit)} ${subject}`),
      dim(`See it with \`${shellLine(["git", "log", "--stat", name])}\`.`),
    ];
    return { reply, lines };
  },
};
