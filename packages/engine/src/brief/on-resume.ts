import type { RecordingRow } from "@respool/store";
import type { Scope } from "../scope.ts";
import { briefOf, DEFAULT_BUDGET } from "./brief.ts";

/** Agents cut what a hook adds at about 10,000 characters. */
const NOTICE_LENGTH = 9500;
const OPENING = "[Respool] This session was resumed. Here is a brief of it, as background and not as a request.";
const CLOSING = "[Respool] End of the brief.";

/** Puts a brief before the first notice of a recording that `resume` began. The caller stores the row. */
export function withBrief(scope: Scope, row: RecordingRow, notice: string | null): string | null {
  if (!row.briefDue) return notice;
  row.briefDue = 0;
  const budget = Math.min(DEFAULT_BUDGET, (NOTICE_LENGTH - (notice?.length ?? 0)) >> 2);
  const { text } = briefOf(scope, row.author, scope.head.tree, { budget });
  return text === "" ? notice : [OPENING, text, CLOSING, ...(notice ? [notice] : [])].join("\n\n");
}
