import type { OpSummary } from "@respool/client";
import { line, type Text } from "../terminal/text.ts";
import { counted, opId, shortName } from "./words.ts";

/** An op that undo steps through, as a noun, such as `the merge of idea`. */
export function actionText(op: OpSummary): Text {
  switch (op.kind) {
    case "session.rewound":
      return line`the rewind to ${opId(op.to ?? "")}`;
    case "session.reverted":
      return op.to ? line`the rewind to ${opId(op.to)}` : line`the revert ${opId(op.id)}`;
    case "branch.merged":
      return line`the merge of ${shortName(op.source ?? "")}`;
    case "branch.rebased":
      return line`the rebase onto ${opId(op.to ?? "")}`;
    case "branch.picked":
      return line`the pick up to ${opId(op.from ?? "")}`;
    case "context.compacted":
      return line`the compaction ${opId(op.id)}`;
    case "context.dropped":
      return `the drop of ${counted(op.messages?.removed ?? 0, "message")}`;
    case "review.discarded":
      return line`the discard of ${shortName(op.source ?? "")}`;
    case "task.delivered":
      return line`the delivery of task ${shortName(op.task?.name ?? "")}`;
    default:
      return opId(op.id);
  }
}
