import type { OpSummary, TimelineOp } from "@respool/client/browser";
import * as icons from "lucide-react";
import { counted, short } from "../words.ts";

export interface Description {
  /** How its node is drawn. An event has an icon there. */
  shape: "prompt" | "reply" | "minor" | "event";
  icon?: icons.LucideIcon;
  tone?: "back" | "join" | "context" | "task" | "good" | "bad";
  /** What kind of op it is, where the text does not say. */
  label?: string;
  text: string;
}

/** An op in a line. */
export function describeOp(op: TimelineOp): Description {
  if (op.problem) return event(icons.CircleX, "bad", "Invalid", op.problem);
  const { label = "", preview = "", source = "", to = "" } = op;
  const effect = effectText(op.messages, op.files?.count);
  switch (op.kind) {
    case "message.appended":
    case "message.picked":
      return describeMessage(op);
    case "file.patched":
      return { shape: "minor", icon: icons.FilePen, text: filesText(op) };
    case "snapshot.taken":
      return label
        ? event(icons.Flag, "good", "Checkpoint", label)
        : { shape: "minor", icon: icons.Flag, text: "Checkpoint" };
    case "session.started":
      return event(icons.Play, "good", "Start", label);
    case "session.rewound":
      return event(icons.Rewind, "back", "Rewind", `${op.only ? `${op.only} only, ` : ""}${effect}`);
    case "session.reverted":
      return event(icons.Eraser, "back", to ? "Rewind of own work" : "Revert", effect);
    case "session.undone":
      return event(icons.Undo2, "back", "Undo", effect);
    case "session.redone":
      return event(icons.Redo2, "back", "Redo", effect);
    case "branch.joined":
      return event(icons.Merge, "join", "Join", op.flags?.[0] ?? `of ${op.parents.length} concurrent heads`);
    case "branch.merged":
      return event(icons.GitMerge, "join", "Merge", `${source}: ${effectText(op.messages, op.files?.count, "added")}`);
    case "branch.created":
      return event(icons.GitBranch, "join", "Branch", op.branch);
    case "branch.deleted":
      return event(icons.X, undefined, "Deleted", op.branch);
    case "branch.reset":
      return event(icons.GitPullRequestArrow, "join", "Rebase", `starts again from ${short(to)}`);
    case "branch.rebased":
      return event(icons.GitPullRequestArrow, "join", "Rebased", `onto ${short(to)}`);
    case "branch.picked":
      return event(icons.Cherry, "join", "Picked", `up to ${short(op.from ?? "")}`);
    case "context.compacted":
      return event(
        icons.FoldVertical,
        "context",
        "Compaction",
        `of ${counted(op.messages?.removed ?? 0, "message")}: ${preview}`,
      );
    case "context.dropped":
      return event(icons.Scissors, "context", "Drop", effect);
    case "context.pinned":
    case "context.unpinned":
      return event(icons.Pin, "context", op.kind === "context.pinned" ? "Pin" : "Unpin", `of ${short(to)}`);
    case "task.started":
      return event(icons.Hourglass, "task", "Task", `${op.task?.name} started`);
    case "task.finished":
      return event(
        icons.ListChecks,
        op.task?.outcome === "failed" ? "bad" : "task",
        "Task",
        `${op.task?.name} ${op.task?.outcome}`,
      );
    case "task.delivered":
      return event(icons.Inbox, "task", "Result", preview);
    case "review.approved":
      return event(icons.Check, "good", "Approval", `of ${source}`);
    case "review.discarded":
      return event(icons.Trash2, "back", "Discard", `of ${source}`);
    case "review.protected":
      return event(icons.Shield, undefined, "Protection", `of ${label}${op.off ? " lifted" : ""}`);
    case "review.failed":
      return event(icons.ShieldX, "bad", "Guard failed", label);
    case "transcript.imported":
      return event(icons.Import, undefined, "Import", `from ${label}`);
    case "recording.missed":
      return event(icons.TriangleAlert, "bad", "Gap", `not recorded for a while: ${preview}`);
    case "git.moved":
      return { shape: "minor", icon: icons.GitCommitHorizontal, text: gitText(op) };
    case "content.withheld":
    case "content.released":
    case "content.purged":
      return event(icons.Lock, undefined, "Content", `${op.kind.slice("content.".length)}: ${preview}`);
    default:
      return event(icons.CircleHelp, undefined, op.kind, effect);
  }
}

/** What a move does to chat and files, such as `3 messages removed, 2 files changed`. */
export function effectText({ added, removed } = { added: 0, removed: 0 }, files = 0, arrival = "restored"): string {
  const parts = [
    removed > 0 && `${counted(removed, "message")} removed`,
    added > 0 && `${counted(added, "message")} ${arrival}`,
    files > 0 && `${counted(files, "file")} changed`,
  ];
  return parts.filter(Boolean).join(", ") || "no change";
}

function describeMessage({ role, calls, results, words, preview, isError }: TimelineOp): Description {
  const text = preview || "(empty)";
  if (calls) {
    const called = calls.map(({ name, subject }) => `${name} ${subject}`).join(" · ");
    return { shape: words ? "reply" : "minor", icon: icons.Wrench, text: words ? `${words} · ${called}` : called };
  }
  if (role === "tool" || (results && !words))
    return { shape: "minor", icon: icons.CornerDownRight, tone: isError ? "bad" : undefined, text };
  if (role === "system") return { shape: "minor", icon: icons.Info, text };
  return { shape: role === "user" ? "prompt" : "reply", text: words ?? text };
}

function event(icon: icons.LucideIcon, tone: Description["tone"], label: string, text: string): Description {
  return { shape: "event", icon, tone, label, text };
}

function filesText({ files = { count: 0, first: [] } }: OpSummary): string {
  const paths = files.first.map(({ path }) => path).join(", ");
  return files.count > 1 ? `${counted(files.count, "file")}: ${paths}` : paths || "No change";
}

function gitText({ git }: OpSummary): string {
  return `Git is now ${git?.branch ? `on ${git.branch}` : "detached"}${git?.commit ? ` at ${git.commit.slice(0, 7)}` : ""}`;
}
