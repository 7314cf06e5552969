import type { OpSummary, ShowReply } from "@respool/client";
import type { Definition } from "../command.ts";
import { originalAction } from "../moves/original.ts";
import { secretsOption } from "../secrets-option.ts";
import { indented, table } from "../terminal/layout.ts";
import { dim, joined, line, type Text, yellow } from "../terminal/text.ts";
import { patchLines } from "../views/diff.ts";
import { joinLines } from "../views/join.ts";
import { contentLines } from "../views/message.ts";
import { describeOp, ROLES } from "../views/op.ts";
import { fullTime } from "../views/time.ts";
import { counted, opId } from "../views/words.ts";

export const definition: Definition<[ref?: string], { secrets?: boolean }> = {
  summary: "Show one op: its message, or its file changes",
  description:
    "Shows one op, with its message in full and the diff of the files that it changed. Of a join, it shows what " +
    "was merged, its flags, and the diff from its first parent.",
  arguments: { "[ref]": "the op (default: HEAD)" },
  options: [secretsOption()],
  examples: [
    ["respool show 4f2a91c0", "an op from the log"],
    ["respool show HEAD~1", "the message before the last"],
  ],
  async run(cli, [ref = "HEAD"], { secrets }) {
    const reply = await cli.withSession((session, options) => session.show(ref, { ...options, secrets }));
    if (cli.json) return { reply };
    const told = opInFull(reply, reply.inverts ? await originalAction(cli, reply.inverts) : undefined);
    const [from] = reply.parents;
    if (!from || !(reply.files?.count || isJoin(reply))) return { lines: told, paged: true };
    const { diff } = await cli.withSession((session, options) => session.diff({ from, to: reply.id }, options));
    const lead = isJoin(reply) ? ["", dim(line`Changes from its first parent, ${opId(from)}:`), ""] : [""];
    return { lines: [...told, ...(diff ? lead : []), ...patchLines(diff)], paged: true };
  },
};

function* opInFull(op: ShowReply, original?: OpSummary): Generator<Text> {
  const fields: [string, Text | null | undefined][] = [
    ["Kind", op.kind],
    ["Role", op.role && ROLES[op.role]],
    ["Author", op.author],
    ["Date", op.time === null ? null : fullTime(op.time)],
    ["Branch", op.branch],
    ["Merges", op.source && line`${op.source} at ${opId(op.from ?? "")}${op.only ? `, ${op.only} only` : ""}`],
    ["Replaces", op.content && op.messages?.removed ? counted(op.messages.removed, "message") : null],
    ["Task", op.task?.name],
    ["Imported", op.imported ? "from a transcript, with no record of the files" : null],
    ["Redacted", op.redacted ? "the log has placeholders for its secrets" : null],
    [op.parents.length > 1 ? "Parents" : "Parent", op.parents.length > 0 ? joined(op.parents.map(opId), " ") : null],
  ];
  yield yellow(line`op ${op.id}`);
  yield* table(fields.flatMap(([name, value]) => (value ? [[dim(`${name}:`), value]] : [])));
  yield "";
  const { what, detail } = describeOp(op, original);
  yield* op.content ? contentLines(op.content) : indented(isJoin(op) ? joinLines(op) : [line`${what} ${detail}`], 4);
}

function isJoin({ kind, problem }: ShowReply): boolean {
  return kind === "branch.joined" && !problem;
}
