import type { DropReply } from "@respool/client";
import { z } from "zod";
import { clipped } from "../bounds.ts";
import { badInput, dryRun, REF, range, ref, words } from "../inputs.ts";
import { type Tool, tool } from "../tool.ts";
import { counted, listLines, section, short } from "../views.ts";

const SUMMARY_LENGTH = 300;
const NO_SAVING = "Most agents' own context shrinks only after `respool resume`.";

export const compact: Tool = tool({
  description:
    "Replace a range of the log's conversation with one summary. The files stay, and a reply is never split from " +
    `its tool results. Give either \`range\` or \`to\`. ${NO_SAVING}`,
  effect: "replaces",
  input: {
    range: range.optional(),
    summary: words.optional().describe("With `range`: what to remember of it. By default one is made."),
    to: z.int().min(1).max(1e8).optional().describe("Shrink to this many tokens, and keep recent and pinned messages."),
    dryRun,
  },
  onlyReads: (input) => input.dryRun === true,
  async run(input, { session, options }) {
    if ((input.range === undefined) === (input.to === undefined)) throw badInput("Give either `range` or `to`.");
    if (input.summary && input.to) throw badInput("A `summary` is of one `range`, so it takes no `to`.");
    const whole = await session.compact(input, options);
    const ranges = whole.ranges.map((range) => ({ ...range, summary: clipped(range.summary, SUMMARY_LENGTH) }));
    const lines = [
      `${input.dryRun ? "Would compact" : "Compacted"} ${savingText(whole)}`,
      ...section(
        "Summaries",
        ranges,
        ({ first, last, summary }) => `${short(first)} to ${short(last)}: ${JSON.stringify(summary)}`,
      ),
      ...listLines(whole),
    ];
    return { reply: { ...whole, ranges }, lines, movedChat: ranges.length > 0 };
  },
});

export const drop: Tool = tool({
  description: `Take a range of messages out of the log's conversation. The files stay, and \`undo\` brings it back. ${NO_SAVING}`,
  effect: "replaces",
  input: { range },
  async run(input, { session, options }) {
    const reply = await session.drop(input, options);
    return { reply, lines: [`Dropped ${savingText(reply)}`, ...listLines(reply)], movedChat: true };
  },
});

export const pin: Tool = tool({
  description: "Keep a message out of the ranges that `compact` chooses with `to`.",
  effect: "adds",
  input: { ref: ref.describe(REF) },
  async run(input, { session, options }) {
    const reply = await session.pin(input, options);
    return { reply, lines: [`Pinned message ${short(reply.message)}.`] };
  },
});

export const unpin: Tool = tool({
  description: "Let `compact` choose a pinned message again. `context` with `stats` shows the pins.",
  effect: "adds",
  input: { ref: ref.describe(REF) },
  async run(input, { session, options }) {
    const reply = await session.unpin(input, options);
    return { reply, lines: [`Unpinned message ${short(reply.message)}.`] };
  },
});

function savingText({ messages, tokens }: Pick<DropReply, "messages" | "tokens">): string {
  return `${counted(messages.removed, "message")}: from about ${tokens.before} tokens to ${tokens.after}.`;
}
