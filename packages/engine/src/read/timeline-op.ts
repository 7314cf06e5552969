import { type OpId, previewOf, type Standing, subjectOf } from "@respool/model";
import type { Scope } from "../scope.ts";
import { messageShownBy, type OpSummary, summarize } from "./summary.ts";

export interface TimelineOp extends OpSummary, Standing {
  /** A message's tool calls, and the ids of the calls that it answers. */
  calls?: { id: string; name: string; subject: string }[];
  results?: string[];
  /** What it says besides, on one line. */
  words?: string;
}

/** An op's summary, with a message's tool calls and results told apart from its words. */
export function timelineOp({ log: { history } }: Scope, id: OpId): TimelineOp {
  const summary = summarize(history, id);
  const content = (summary.role && messageShownBy(history, id)?.content) || [];
  const calls = content.flatMap((block) =>
    block.type === "tool-call" ? { id: block.id, name: block.name, subject: subjectOf(block.input) } : [],
  );
  const results = content.flatMap((block) => (block.type === "tool-result" ? block.id : []));
  if (calls.length + results.length === 0) return summary;
  const words = previewOf(content.filter(({ type }) => type === "text" || type === "image"));
  return {
    ...summary,
    preview: previewOf(content.filter(({ type }) => type === "tool-call" || type === "tool-result")),
    ...(calls.length > 0 && { calls }),
    ...(results.length > 0 && { results }),
    ...(words && { words }),
  };
}
