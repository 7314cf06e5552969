import type { OpSummary, Role } from "@respool/client";
import { cell, clipped, indented, widest } from "../terminal/layout.ts";
import { blue, bold, cyan, dim, green, joined, line, magenta, red, type Text } from "../terminal/text.ts";
import { actionText } from "./action.ts";
import { flagLines, joinText } from "./join.ts";
import { changedPath } from "./paths.ts";
import { TASK_STATES } from "./tasks.ts";
import { briefTime } from "./time.ts";
import { counted, number, opId, SHORT_ID_LENGTH, short, shortName } from "./words.ts";

const MOST_AUTHOR_WIDTH = 16;
const WHAT_WIDTH = "checkpoint".length;

export const ROLES: Record<Role, Text> = {
  user: bold(green("user")),
  assistant: blue("assistant"),
  system: magenta("system"),
  tool: dim("tool"),
};

export const SUMMARY = bold(magenta("summary"));

/** How messages came into a conversation. */
export type Arrival = "restored" | "added";

interface Description {
  what: Text;
  detail: Text;
}

/** An op in a word, and then in a line. Of an undo or a redo, `original` is the action behind it, where that is known. */
export function describeOp(op: OpSummary, original?: OpSummary): Description {
  if (op.problem) return { what: red("invalid"), detail: op.problem };
  const { what, detail } = describeKind(op, original);
  const note = op.imported ? "(imported) " : op.late && "(late) ";
  return { what, detail: note ? [dim(note), detail] : detail };
}

function describeKind(op: OpSummary, original?: OpSummary): Description {
  const task = bold(shortName(op.task?.name ?? ""));
  switch (op.kind) {
    case "message.appended":
      return { what: speaker(op), detail: messageText(op) };
    case "message.picked":
      return { what: speaker(op), detail: [dim(`(replayed${andFiles(op)}) `), messageText(op)] };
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
    case "transcript.imported":
      return { what: magenta("import"), detail: dim(`from ${op.label}`) };
    case "recording.missed":
      return { what: bold(red("gap")), detail: `not recorded for a while: ${op.preview}` };
    case "content.withheld":
    case "content.released":
    case "content.purged":
      return { what: magenta(op.kind.slice("content.".length)), detail: op.preview ?? "" };
    case "git.moved":
      return { what: dim("git"), detail: dim(`now ${gitText(op)}`) };
    case "branch.joined":
      return { what: bold(cyan("join")), detail: joinText(op) };
    case "session.rewound":
      return moveText("rewind", line`${op.only ? `${op.only} only, ` : ""}to ${opId(op.to ?? "")}`, op);
    case "session.reverted":
      return op.to
        ? moveText("rewind", line`own work only, to ${opId(op.to)}`, op)
        : { what: bold(red("revert")), detail: op.preview?.replace("[Respool] Reverted ", "") ?? "" };
    case "session.undone":
    case "session.redone": {
      const inverted = original ? actionText(original) : opId(op.inverts ?? "");
      return moveText(op.kind === "session.undone" ? "undo" : "redo", line`of ${inverted}`, op);
    }
    case "branch.created":
      return { what: green("branch"), detail: line`created from ${opId(op.to ?? op.parents[0] ?? "")}` };
    case "branch.deleted":
      return { what: green("branch"), detail: "deleted" };
    case "branch.merged":
      return { what: bold(cyan("merge")), detail: mergeText(op) };
    case "branch.reset":
      return { what: cyan("rebase"), detail: line`starts again from ${opId(op.to ?? "")}` };
    case "branch.rebased":
      return { what: bold(cyan("rebase")), detail: line`onto ${opId(op.to ?? "")} done${andFiles(op)}` };
    case "branch.picked":
      return { what: bold(cyan("pick")), detail: line`up to ${opId(op.from ?? "")} done${andFiles(op)}` };
    case "context.compacted": {
      const count = op.messages?.removed ? `of ${counted(op.messages.removed, "message")}: ` : "";
      return { what: SUMMARY, detail: [dim(count), op.preview ?? ""] };
    }
    case "context.dropped":
      return { what: bold(red("drop")), detail: effectText(op.messages) };
    case "context.pinned":
    case "context.unpinned":
      return { what: magenta(op.kind === "context.pinned" ? "pin" : "unpin"), detail: line`of ${opId(op.to ?? "")}` };
    case "review.approved":
    case "review.discarded": {
      const what = op.kind === "review.approved" ? green("approval") : bold(red("discard"));
      return { what, detail: line`of ${green(shortName(op.source ?? ""))} at ${opId(op.from ?? "")}` };
    }
    case "review.protected":
      return {
        what: green("protection"),
        detail: line`of ${green(shortName(op.label ?? ""))}${op.off ? " lifted" : ""}`,
      };
    case "review.failed":
      return { what: red("guard"), detail: op.preview?.replace("[Respool] ", "") ?? "" };
    case "task.started":
      return { what: blue("task"), detail: line`${task} started` };
    case "task.finished":
      return { what: blue("task"), detail: line`${task} ${TASK_STATES[op.task?.outcome ?? "done"]}` };
    case "task.delivered":
      return { what: bold(blue("result")), detail: op.preview ?? task };
    default:
      return { what: dim("other"), detail: `${op.kind}: ${effectText(op.messages, op.files?.count)}` };
  }
}

/** Ops as lines of the log, in columns, each at most `width` wide. A join's flags follow it, in full. */
export function opLines(ops: readonly OpSummary[], width: number): Text[] {
  return opRows(ops, width).flat();
}

/** The lines of `opLines`, op by op. */
export function opRows(ops: readonly OpSummary[], width: number): Text[][] {
  const byId = new Map(ops.map((op) => [op.id, op]));
  const originalOf = (op?: OpSummary): OpSummary | undefined => (op?.inverts ? originalOf(byId.get(op.inverts)) : op);
  const authorWidth = Math.min(MOST_AUTHOR_WIDTH, widest(ops.map((op) => op.author ?? "")));
  const times = ops.map((op) => (op.time === null ? "" : briefTime(op.time)));
  const timeWidth = widest(times);
  return ops.map((op, at) => {
    const { what, detail } = describeOp(op, originalOf(op));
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
export function effectText(
  { added, removed } = { added: 0, removed: 0 },
  files = 0,
  arrival: Arrival = "restored",
): string {
  const parts = [
    removed > 0 && `${counted(removed, "message")} removed`,
    added > 0 && `${counted(added, "message")} ${arrival}`,
    files > 0 && `${counted(files, "file")} changed`,
  ];
  return parts.filter(Boolean).join(", ") || "no change";
}

function moveText(word: string, target: Text, op: OpSummary): Description {
  return { what: bold(red(word)), detail: line`${target}: ${effectText(op.messages, op.files?.count)}` };
}

function mergeText({ source = "", only, preview, messages, files }: OpSummary): Text {
  const start = line`of ${green(shortName(source))}${only ? `, ${only} only` : ""}`;
  if (preview === undefined) return line`${start}: ${effectText(messages, files?.count, "added")}`;
  return line`${start}${andFiles({ files })}, with a summary: ${preview}`;
}

function andFiles({ files }: Pick<OpSummary, "files">): string {
  return files ? `, ${counted(files.count, "file")} changed` : "";
}

function speaker({ role = "system", isError }: OpSummary): Text {
  return isError ? red("tool error") : ROLES[role];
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
