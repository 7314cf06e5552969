import type { OpSummary, Role } from "@respool/client";
import { cell, clipped, indented, widest } from "../terminal/layout.ts";
import { blue, bold, cyan, dim, green, joined, line, magenta, red, type Text } from "../terminal/text.ts";
import { flagLines, joinText } from "./join.ts";
import { changedPath } from "./paths.ts";
import { briefTime } from "./time.ts";
import { counted, number, opId, SHORT_ID_LENGTH, short } from "./words.ts";

const MOST_AUTHOR_WIDTH = 16;
const WHAT_WIDTH = "checkpoint".length;

export const ROLES: Record<Role, Text> = {
  user: bold(green("user")),
  assistant: blue("assistant"),
  system: magenta("system"),
  tool: dim("tool"),
};

/** An op in a word, and then in a line. */
export function describeOp(op: OpSummary): { what: Text; detail: Text } {
  if (op.problem) return { what: red("invalid"), detail: op.problem };
  switch (op.kind) {
    case "message.appended":
      return { what: op.isError ? red("tool error") : ROLES[op.role ?? "system"], detail: messageText(op) };
    case "file.patched":
      return {
        what: cyan("files"),
        detail: joined([filesText(op), op.session && dim(`(session ${short(op.session)})`)], " "),
      };
    case "snapshot.taken":
      return { what: magenta("checkpoint"), detail: bold(op.label ?? "") };
    case "session.started":
      return {
        what: magenta("start"),
        detail: joined([op.label && bold(op.label), op.git && dim(`git ${gitText(op)}`)], ", "),
      };
    case "git.moved":
      return { what: dim("git"), detail: dim(`now ${gitText(op)}`) };
    case "branch.joined":
      return { what: bold(cyan("join")), detail: joinText(op) };
    case "session.rewound":
      return moveText("rewind", line`${op.only ? `${op.only} only, ` : ""}to ${opId(op.to ?? "")}`, op);
    case "session.undone":
      return moveText("undo", line`of ${opId(op.inverts ?? "")}`, op);
    case "session.redone":
      return moveText("redo", line`of ${opId(op.inverts ?? "")}`, op);
    default:
      return { what: dim("other"), detail: `${op.kind}: ${effectText(op.messages, op.files?.count)}` };
  }
}

/** Ops as lines of the log, in columns, each at most `width` wide. A join's flags follow it, in full. */
export function opLines(ops: readonly OpSummary[], width: number): Text[] {
  const authorWidth = Math.min(MOST_AUTHOR_WIDTH, widest(ops.map((op) => op.author ?? "")));
  const times = ops.map((op) => (op.time === null ? "" : briefTime(op.time)));
  const timeWidth = widest(times);
  return ops.flatMap((op, at) => {
    const { what, detail } = describeOp(op);
    const who = cell(
      op.author ?? "",
      Number.isFinite(width) ? authorWidth : Math.max(authorWidth, widest([op.author ?? ""])),
    );
    const start = line`${opId(op.id)} ${dim(cell(times[at] ?? "", timeWidth))}  ${who}  `;
    const branch = op.branch === "main" ? "" : green(`(${op.branch}) `);
    const rest = widest([branch, detail]) === 0 ? what : [cell(what, WHAT_WIDTH + 2), branch, detail];
    return [clipped([start, rest], width), ...indented(flagLines(op), SHORT_ID_LENGTH + 1)];
  });
}

/** What a move does to chat and files, such as `3 messages removed, 2 files changed`. */
export function effectText({ added, removed } = { added: 0, removed: 0 }, files = 0): string {
  const parts = [
    removed > 0 && `${counted(removed, "message")} removed`,
    added > 0 && `${counted(added, "message")} restored`,
    files > 0 && `${counted(files, "file")} changed`,
  ];
  return parts.filter(Boolean).join(", ") || "no change";
}

function moveText(word: string, target: Text, op: OpSummary): { what: Text; detail: Text } {
  return { what: bold(red(word)), detail: line`${target}: ${effectText(op.messages, op.files?.count)}` };
}

function messageText({ role, preview }: OpSummary): Text {
  if (!preview) return dim("(empty)");
  return role === "user" ? bold(preview) : role === "tool" ? dim(preview) : preview;
}

function filesText({ files = { count: 0, first: [] } }: OpSummary): Text {
  const first = joined(files.first.map(changedPath), ", ");
  // The count comes first, where a narrow terminal cannot cut it off.
  return files.count > files.first.length ? line`${number(files.count)} changed: ${first}, …` : first;
}

function gitText({ git }: OpSummary): string {
  const branch = git?.branch ? `on ${git.branch}` : "detached";
  return git?.commit ? `${branch} at ${git.commit.slice(0, 7)}` : branch;
}
