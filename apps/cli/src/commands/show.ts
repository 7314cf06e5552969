import type { ShowReply } from "@respool/client";
import type { Definition } from "../command.ts";
import { indented, table } from "../terminal/layout.ts";
import { dim, joined, line, type Text, yellow } from "../terminal/text.ts";
import { patchLines } from "../views/diff.ts";
import { joinLines } from "../views/join.ts";
import { contentLines } from "../views/message.ts";
import { describeOp, ROLES } from "../views/op.ts";
import { fullTime } from "../views/time.ts";
import { opId } from "../views/words.ts";

export const definition: Definition<[ref?: string]> = {
  summary: "Show one op: its message, or its file changes",
  description:
    "Shows one op, with its message in full and the diff of the files that it changed. Of a join, it shows what " +
    "was merged, its flags, and the diff from its first parent.",
  arguments: { "[ref]": "the op (default: HEAD)" },
  examples: [
    ["respool show 4f2a91c0", "an op from the log"],
    ["respool show HEAD~1", "the message before the last"],
  ],
  async run(cli, [ref = "HEAD"]) {
    const reply = await cli.withSession((session, options) => session.show(ref, options));
    const [from] = reply.parents;
    if (cli.json || !from || !(reply.files?.count || isJoin(reply)))
      return { reply, lines: opInFull(reply), paged: true };
    const { diff } = await cli.withSession((session, options) => session.diff({ from, to: reply.id }, options));
    const lead = isJoin(reply) ? ["", dim(line`Changes from its first parent, ${opId(from)}:`), ""] : [""];
    return { lines: [...opInFull(reply), ...(diff ? lead : []), ...patchLines(diff, cli.out)], paged: true };
  },
};

function* opInFull(op: ShowReply): Generator<Text> {
  const fields: [string, Text | null | undefined][] = [
    ["Kind", op.kind],
    ["Role", op.role && ROLES[op.role]],
    ["Author", op.author],
    ["Date", op.time === null ? null : fullTime(op.time)],
    ["Branch", op.branch],
    [op.parents.length > 1 ? "Parents" : "Parent", op.parents.length > 0 ? joined(op.parents.map(opId), " ") : null],
  ];
  yield yellow(line`op ${op.id}`);
  yield* table(fields.flatMap(([name, value]) => (value ? [[dim(`${name}:`), value]] : [])));
  yield "";
  const { what, detail } = describeOp(op);
  yield* op.content ? contentLines(op.content) : indented(isJoin(op) ? joinLines(op) : [line`${what} ${detail}`], 4);
}

function isJoin({ kind, problem }: ShowReply): boolean {
  return kind === "branch.joined" && !problem;
}
