import type { CompactReply, DropReply } from "@respool/client";
import { clipped, indented, table } from "../terminal/layout.ts";
import { cyan, dim, line, type Text } from "../terminal/text.ts";
import { counted, number, opId } from "./words.ts";

/** Lines of each summary that are shown. `context` has them all. */
const SUMMARY_LINES = 3;

export function tokensText({ before, after }: DropReply["tokens"]): string {
  return `about ${number(before)} tokens before, ${number(after)} after`;
}

/** Each range, why it was chosen, and how its summary starts. */
export function compactionLines({ op, ranges, messages, tokens }: CompactReply, width: number): Text[] {
  if (ranges.length === 0) return [`Nothing to compact: the conversation has about ${number(tokens.before)} tokens.`];
  const rows = table(
    ranges.map((range) => [
      range.first === range.last ? opId(range.first) : line`${opId(range.first)} to ${opId(range.last)}`,
      counted(range.messages, "message"),
      [counted(range.tokens, "token"), range.reason ? cyan(`  ${range.reason}`) : ""],
    ]),
  );
  const into = ranges.length === 1 ? "1 summary" : `${number(ranges.length)} summaries`;
  return [
    `${op === null ? "Would compact" : "Compacted"} ${counted(messages.removed, "message")} into ${into}: ${tokensText(tokens)}.`,
    ...indented(ranges.flatMap(({ summary }, at) => [rows[at] ?? "", ...indented(summaryLines(summary, width - 4))])),
  ];
}

function summaryLines(summary: string, width: number): Text[] {
  const lines = summary.split(/\r?\n/).filter((text) => text.trim() !== "");
  const rest = lines.length - SUMMARY_LINES;
  const shown = rest > 1 ? [...lines.slice(0, SUMMARY_LINES), `… and ${number(rest)} more lines`] : lines;
  return shown.map((text) => dim(clipped(text, width)));
}
