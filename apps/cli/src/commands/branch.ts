import type { BranchesReply } from "@respool/client";
import { toPaste } from "@respool/model/shell-line";
import { Option } from "commander";
import type { Definition, Outcome } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { table } from "../terminal/layout.ts";
import { dim, green, line, type Text } from "../terminal/text.ts";
import { misuse } from "../usage.ts";
import { counted, opId, short } from "../views/words.ts";

export const definition: Definition<[name?: string, ref?: string], { delete?: boolean }> = {
  summary: "List, create or delete branches",
  description:
    "With no name, lists the branches. With one, captures and starts a branch of the conversation and its files. " +
    "The checkout stays where it is. Deleting a branch takes only its name away: its ops stay in the log.",
  arguments: { "[name]": "the branch to create or delete", "[ref]": "the point that it starts from (default: now)" },
  options: [new Option("-d, --delete", "delete the branch")],
  examples: [
    ["respool branch", "list them"],
    ["respool branch retry HEAD~4", "start one from four messages back"],
    ["respool branch -d retry", "delete it"],
  ],
  async run(cli, [name, from], options) {
    if (options.delete) {
      if (name === undefined || from !== undefined) throw misuse("branch", "Name one branch to delete.");
      return remove(cli, name);
    }
    if (name !== undefined) return create(cli, name, from);
    const reply = await cli.withSession((session, options) => session.branches(options));
    return { reply, lines: branchLines(reply) };
  },
};

async function create(cli: Invocation, name: string, from?: string): Promise<Outcome> {
  const reply = await cli.withSession((session, options) => session.branch({ name, from }, options));
  const next = `To move to it, run ${toPaste("respool switch", [name])}.`;
  return { reply, lines: [line`Created branch ${green(name)} at ${opId(reply.op)}.`, dim(next)] };
}

async function remove(cli: Invocation, name: string): Promise<Outcome> {
  const reply = await cli.withSession((session, options) => session.deleteBranch(name, options));
  const next = `To get it back, run ${toPaste("respool branch", [name, short(reply.was)])}.`;
  return { reply, lines: [line`Deleted branch ${green(name)}, which was at ${opId(reply.was)}.`, dim(next)] };
}

function branchLines({ branches }: BranchesReply): Text[] {
  return table(
    branches.map(({ name, head, current, messages, checkouts, protected: isProtected }) => [
      current ? line`* ${green(name)}` : `  ${name}`,
      opId(head),
      [
        counted(messages, "message"),
        isProtected ? ", protected" : "",
        checkouts.length > 0 ? dim(`, in ${checkouts.join(" and ")}`) : "",
      ],
    ]),
  );
}
